package io.backspool.internal.segment;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.MappedFile;
import io.backspool.internal.io.SendableFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** The directory of one generation of a partition, through which readers and writers name and open segment files. */
public record GenerationDirectory(Disk disk, Path store, Path path, String topic, int partition, int generation)
        implements LogLocation {
    /** A file under its staged name. */
    public Path staged(Segment segment, String suffix) {
        return path.resolve(SegmentFileNames.staged(segment, suffix));
    }

    /** The names that are there now, in no particular order. There are none if the directory has been deleted. */
    public List<String> names() throws IOException {
        try {
            return disk.list(path);
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** The segment files that are there now, by name. */
    public List<SegmentFileNames.Parsed> list() throws IOException {
        return SegmentFileNames.parseAll(names());
    }

    /** Deletes the staged files of segments that the manifest will never list. */
    public void discard(List<Segment> staged) throws IOException {
        for (Segment segment : staged) {
            for (String suffix : segment.suffixes()) {
                disk.delete(staged(segment, suffix));
            }
        }
    }

    /** The store's record of the generations that it should hold. */
    public ExpectedPartitions expected() {
        return new ExpectedPartitions(disk, store);
    }

    /** What a directory that is named after a generation is called. */
    public static String generationName(int generation) {
        return "gen-" + generation;
    }

    /** The manifest. */
    public Path manifest() {
        return path.resolve("manifest");
    }

    /** The length of one of a segment's files, under whichever name it has, or {@link Disk#ABSENT}. */
    public long size(Segment segment, String suffix) throws IOException {
        long staged = disk.size(staged(segment, suffix));
        return staged == Disk.ABSENT ? disk.size(file(segment.baseOffset(), suffix)) : staged;
    }

    /** Opens a segment's log, under whichever name it has. */
    public DiskFile openLog(Segment segment) throws IOException {
        return open(segment, SegmentFileNames.LOG, disk::openToRead);
    }

    /** The same, to send to a socket. */
    public SendableFile openLogToSend(Segment segment) throws IOException {
        return open(segment, SegmentFileNames.LOG, SendableFile::open);
    }

    /** Maps as much of an index as the segment's metadata covers, under whichever name it has. */
    public IndexFile openIndex(Segment segment, String suffix) throws IOException {
        int length = segment.indexes().files().stream()
                .filter(part -> part.suffix().equals(suffix))
                .findFirst()
                .orElseThrow(() -> new NoSuchFileException(
                        file(segment.baseOffset(), suffix).toString()))
                .length();
        return new MappedIndex(open(segment, suffix, file -> disk.map(file, length)), length);
    }

    /** The staged name goes first, because a rename between the two tries must not hide the file. */
    private <T> T open(Segment segment, String suffix, Opening<T> opening) throws IOException {
        try {
            return opening.open(staged(segment, suffix));
        } catch (NoSuchFileException e) {
            return opening.open(file(segment.baseOffset(), suffix));
        }
    }

    /** The name that users know it by. */
    @Override
    public String toString() {
        return LogLocation.name(topic, partition, generation);
    }

    private record MappedIndex(MappedFile mapping, long length) implements IndexFile {
        @Override
        public ByteBuffer read(long position, int bytes) {
            return mapping.bytes().slice((int) position, (int) Math.min(bytes, length - position));
        }

        @Override
        public void close() {
            mapping.close();
        }
    }

    private interface Opening<T> {
        T open(Path file) throws IOException;
    }
}
