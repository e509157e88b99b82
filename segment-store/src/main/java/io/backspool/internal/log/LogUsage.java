package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentFileNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The sizes and ages of one generation's segments, for the store's budget. It takes no lock, and reads no log: what the
 * manifest does not describe yet is only measured.
 *
 * @param segments oldest first
 * @param listed false if there are logs but no manifest that says what they hold
 * @param bucket the URL of the bucket that must have its records before they are deleted
 */
public record LogUsage(
        GenerationDirectory directory,
        List<Entry> segments,
        PolicyMark policy,
        boolean listed,
        Optional<String> bucket) {
    /** Zero, a counter, and a time in seconds all fall into 1970. */
    private static final long FIRST_PLAUSIBLE_MILLIS = 365L * 86_400_000;

    /** How much of a segment the manifest knows. */
    public enum State {
        SEALED,
        ACTIVE,
        /** Active, with records that the manifest lacks, so it may be younger than it seems. */
        GROWN
    }

    /**
     * One segment. Where timestamps are absent, implausible or in the future, the times of the appends stand in.
     *
     * @param bytes of its log and indexes
     */
    public record Entry(
            long baseOffset,
            long lastOffset,
            long bytes,
            long oldestMillis,
            long newestMillis,
            long firstAppendMillis,
            State state) {

        /** Whether the manifest knows of any of its records. */
        public boolean hasRecords() {
            return lastOffset >= baseOffset;
        }
    }

    /** The usage that a reader's snapshot shows, which has read the logs' ends. */
    public static LogUsage of(GenerationDirectory directory, LogSnapshot snapshot, long nowMillis) {
        List<Entry> entries = snapshot.segments().stream()
                .map(segment -> segment.lastAppendMillis() == 0 ? segment.grownTo(segment.span(), nowMillis) : segment)
                .map(LogUsage::entry)
                .toList();
        return new LogUsage(
                directory, entries, PolicyMark.of(snapshot.state()), true, BucketMemo.guardedBy(snapshot.state()));
    }

    private static Entry entry(Segment segment) {
        return new Entry(
                segment.baseOffset(),
                segment.lastOffset(),
                segment.storedBytes(),
                time(segment.span().minTimestamp(), segment.firstAppendMillis()),
                time(segment.span().maxTimestamp(), segment.lastAppendMillis()),
                segment.firstAppendMillis(),
                segment.sealed() ? State.SEALED : State.ACTIVE);
    }

    private static long time(long timestamp, long appendMillis) {
        return timestamp < FIRST_PLAUSIBLE_MILLIS ? appendMillis : Math.min(timestamp, appendMillis);
    }

    /** The size of the logs and indexes. */
    public long bytes() {
        return segments.stream().mapToLong(Entry::bytes).sum();
    }

    /** Whether the last segment has records that the manifest lacks. */
    public boolean hasGrown() {
        return !segments.isEmpty() && segments.get(segments.size() - 1).state == State.GROWN;
    }

    /** The partition that the generation belongs to. */
    public TopicPartition partition() {
        return new TopicPartition(directory.topic(), directory.partition());
    }

    /** This usage without the segments up to an offset. */
    public LogUsage after(long offset) {
        return new LogUsage(
                directory,
                segments.stream().filter(segment -> segment.baseOffset > offset).toList(),
                policy,
                listed,
                bucket);
    }

    /** This usage with further bytes in its active segment, or in a new one that is as old as the one before it. */
    private LogUsage grownBy(long bytes, long nextBase) {
        List<Entry> all = new ArrayList<>(segments);
        Entry last = all.isEmpty() ? null : all.get(all.size() - 1);
        if (last == null || last.state == State.SEALED) {
            long time = last == null ? 0 : last.newestMillis;
            all.add(new Entry(nextBase, nextBase - 1, bytes, time, time, Long.MAX_VALUE, State.GROWN));
        } else {
            all.set(
                    all.size() - 1,
                    new Entry(
                            last.baseOffset,
                            last.lastOffset,
                            last.bytes + bytes,
                            last.oldestMillis,
                            last.newestMillis,
                            last.firstAppendMillis,
                            State.GROWN));
        }
        return new LogUsage(directory, all, policy, listed, bucket);
    }

    /** Measures one generation again and again. While its manifest is unchanged, that takes three calls to stat. */
    public static final class Meter {
        private final GenerationDirectory directory;
        private @Nullable LogUsage known;
        private long stamp = Disk.NO_STAMP;
        private long manifestBytes;
        private long nextBase;

        /** The logs that can be longer than the manifest says, and what it says of them. */
        private List<Path> growing = List.of();

        private long describedBytes;

        /** A meter that has read nothing yet. */
        public Meter(GenerationDirectory directory) {
            this.directory = directory;
        }

        /** What the generation holds now. */
        public LogUsage measure() throws IOException {
            Disk disk = directory.disk();
            long currentStamp = disk.stamp(directory.path());
            long currentBytes = disk.size(directory.manifest());
            if (known == null
                    || currentStamp == Disk.NO_STAMP
                    || currentStamp != stamp
                    || currentBytes != manifestBytes) {
                stamp = Disk.NO_STAMP;
                known = read();
                stamp = currentStamp;
                manifestBytes = currentBytes;
            }
            long further = -describedBytes;
            for (Path log : growing) {
                further += Math.max(0, disk.size(log));
            }
            return further > 0 ? known.grownBy(further, nextBase) : known;
        }

        private LogUsage read() throws IOException {
            Manifest manifest = Manifest.read(directory, null);
            boolean listed = manifest != null && !manifest.outdated();
            ManifestState state = ManifestState.EMPTY;
            if (manifest != null && listed) {
                boolean trustsHints = manifest.bootId() == directory.disk().bootId();
                state = manifest.state().advancedBy(trustsHints ? manifest.hints() : List.of());
            }
            nextBase = state.nextBase();
            describedBytes = state.active().map(Segment::logBytes).orElse(0L);
            String first =
                    SegmentFileNames.of(state.active().map(Segment::baseOffset).orElse(nextBase), SegmentFileNames.LOG);
            growing = directory.names().stream()
                    .filter(name -> name.endsWith(SegmentFileNames.LOG) && name.compareTo(first) >= 0)
                    .filter(name -> SegmentFileNames.parse(name).isPresent())
                    .map(directory.path()::resolve)
                    .toList();
            return new LogUsage(
                    directory,
                    state.segments().stream().map(LogUsage::entry).toList(),
                    PolicyMark.of(manifest == null || listed ? PolicyMark.notingRelease(state) : manifest.state()),
                    listed || growing.isEmpty(),
                    BucketMemo.guardedBy(state));
        }
    }
}
