package io.backspool.internal.durability;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.io.MappedFile;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file system in memory that keeps what is durable apart from what is only written. One thread uses it. */
final class SimulatedDisk implements Disk {
    /** Sees each call before it takes effect, and may fail it. */
    interface Interceptor {
        Interceptor NONE = call -> true;

        /** Returns false to make a read or a write short, or to make an fsync do nothing. */
        boolean allows(Call call) throws IOException;
    }

    static final String LOST_WRITE = "Input/output error in write-back";
    static final String NO_SPACE = "No space left on device";

    /** What a file takes, apart from its bytes. */
    private static final int FILE_BYTES = 32;

    private final DirectoryInode root;
    private final long bootId;
    private final List<Handle> handles = new ArrayList<>();
    private Interceptor interceptor = Interceptor.NONE;
    private Runnable otherThreads = () -> {};
    private boolean hasDroppedWrites;
    private boolean protectsFilesInUse;
    private int refusals;
    private long capacity = Long.MAX_VALUE;

    SimulatedDisk() {
        this(new DirectoryInode(), 1);
    }

    private SimulatedDisk(DirectoryInode root, long bootId) {
        this.root = root;
        this.bootId = bootId;
    }

    /**
     * The disk that the next process finds if this one is killed now. The page cache survives, still unsynced. Once it
     * has dropped a write, the boot's ID changes too: a reader that trusted a hint would rightly report damage.
     */
    SimulatedDisk afterKill() {
        return new SimulatedDisk(root.copy(new IdentityHashMap<>()), hasDroppedWrites ? bootId + 1 : bootId);
    }

    /** A disk that the next boot may find if the power fails now. */
    SimulatedDisk afterPowerCut(Random random) {
        return new SimulatedDisk(root.afterPowerCut(random, new IdentityHashMap<>()), bootId + 1);
    }

    void intercept(Interceptor next) {
        interceptor = next;
    }

    /** Gives other threads a turn before each call. */
    void shareWith(Runnable turn) {
        otherThreads = turn;
    }

    /** Takes a step whose calls nothing sees, fails or interrupts, and that has all the room it needs. */
    void unobserved(IoRunnable step) throws IOException {
        Interceptor watching = interceptor;
        Runnable turn = otherThreads;
        long limit = capacity;
        capacity = Long.MAX_VALUE;
        interceptor = Interceptor.NONE;
        otherThreads = () -> {};
        try {
            step.run();
        } finally {
            interceptor = watching;
            otherThreads = turn;
            capacity = limit;
        }
    }

    private boolean admits(Call call) throws IOException {
        otherThreads.run();
        return interceptor.allows(call);
    }

    /**
     * Fails the kernel's own write-back of a file that has dirty pages, if there is one. Each descriptor that is open
     * now reports that at its next fsync. One that is opened later never does, which is the worst that Linux allows.
     */
    void loseAWrite(Random random) {
        List<FileInode> dirty = root.files().filter(FileInode::isDirty).toList();
        if (!dirty.isEmpty()) {
            failWriteBack(dirty.get(random.nextInt(dirty.size())), LOST_WRITE);
        }
    }

    private void failWriteBack(FileInode inode, String error) {
        inode.failWriteBack();
        for (Handle handle : handles) {
            if (handle instanceof Descriptor descriptor && handle.inode.equals(inode)) {
                descriptor.unreported = error;
            }
        }
    }

    /** Reclaims memory. What failed to be written was readable until now. */
    void dropCleanPages() {
        root.files().forEach(file -> hasDroppedWrites |= file.dropCleanPages());
    }

    /** From now on, files can neither be created nor grow once they take this much together. */
    void limitTo(long bytes) {
        capacity = bytes;
    }

    /** A deleted file keeps its space while it is open. */
    private long freeBytes() {
        if (capacity == Long.MAX_VALUE) {
            return Integer.MAX_VALUE;
        }
        long used = Stream.concat(root.files(), handles.stream().map(handle -> handle.inode))
                .distinct()
                .mapToLong(file -> FILE_BYTES + file.bytes().length)
                .sum();
        return Math.max(0, capacity - used);
    }

    private void needRoomForAFile() throws IOException {
        if (freeBytes() < FILE_BYTES) {
            throw new IOException(NO_SPACE);
        }
    }

    /** From now on, a file that is open or mapped cannot be renamed, replaced or deleted. */
    void protectFilesInUse() {
        protectsFilesInUse = true;
    }

    int refusals() {
        return refusals;
    }

    /** The descriptors, mappings and locks that have not been closed. */
    List<String> held() {
        return handles.stream().map(handle -> handle.call + " " + handle.path).toList();
    }

    @Override
    public DiskFile create(Path file) throws IOException {
        admits(Call.CREATE);
        if (find(file) != null) {
            throw new FileAlreadyExistsException(file.toString());
        }
        needRoomForAFile();
        parent(file).change(null, name(file), new FileInode(new byte[0]));
        return new Descriptor(file, true);
    }

    @Override
    public DiskFile openToWrite(Path file) throws IOException {
        admits(Call.OPEN);
        return new Descriptor(file, true);
    }

    @Override
    public DiskFile openToRead(Path file) throws IOException {
        admits(Call.OPEN);
        return new Descriptor(file, false);
    }

    @Override
    public MappedFile map(Path file, int length) throws IOException {
        admits(Call.MAP);
        if (file(file).bytes().length < length) {
            throw new EOFException(file + " is shorter than " + length);
        }
        return new Mapped(file, length);
    }

    @Override
    public long size(Path file) throws IOException {
        admits(Call.STAT);
        Inode inode = find(file);
        return inode instanceof FileInode found ? found.bytes().length : inode == null ? ABSENT : 0;
    }

    @Override
    public boolean isDirectory(Path path) throws IOException {
        admits(Call.STAT);
        return find(path) instanceof DirectoryInode;
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        admits(Call.LIST);
        return directory(directory).names();
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        admits(Call.RENAME);
        assertThat(to.getParent()).isEqualTo(from.getParent());
        refuseIfInUse(from);
        refuseIfInUse(to);
        parent(from).change(name(from), name(to), file(from));
    }

    @Override
    public boolean link(Path file, Path link) throws IOException {
        admits(Call.LINK);
        if (find(link) != null) {
            throw new FileAlreadyExistsException(link.toString());
        }
        parent(link).change(null, name(link), file(file));
        return true;
    }

    @Override
    public void delete(Path file) throws IOException {
        admits(Call.DELETE);
        refuseIfInUse(file);
        if (find(file) != null) {
            parent(file).change(name(file), null, file(file));
        }
    }

    private void refuseIfInUse(Path file) throws AccessDeniedException {
        Inode inode = find(file);
        if (protectsFilesInUse && handles.stream().anyMatch(handle -> handle.inode.equals(inode))) {
            refusals++;
            throw new AccessDeniedException(file.toString());
        }
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        admits(Call.CREATE_DIRECTORY);
        if (find(directory) == null) {
            parent(directory).change(null, name(directory), new DirectoryInode());
        }
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        if (admits(Call.SYNC_DIRECTORY)) {
            directory(directory).sync();
        }
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        admits(Call.LOCK);
        if (find(file) == null) {
            needRoomForAFile();
            parent(file).change(null, name(file), new FileInode(new byte[0]));
        }
        boolean taken = handles.stream().anyMatch(handle -> handle.call == Call.LOCK && handle.path.equals(file));
        return taken ? Optional.empty() : Optional.of(new Lock(file));
    }

    @Override
    public long bootId() {
        return bootId;
    }

    private @Nullable Inode find(Path path) {
        Inode inode = root;
        for (Path name : path) {
            inode = inode instanceof DirectoryInode directory ? directory.get(name.toString()) : null;
        }
        return inode;
    }

    private FileInode file(Path path) throws NoSuchFileException {
        if (find(path) instanceof FileInode file) {
            return file;
        }
        throw new NoSuchFileException(path.toString());
    }

    private DirectoryInode directory(Path path) throws NoSuchFileException {
        if (find(path) instanceof DirectoryInode directory) {
            return directory;
        }
        throw new NoSuchFileException(path.toString());
    }

    private DirectoryInode parent(Path path) throws NoSuchFileException {
        return directory(requireNonNull(path.getParent()));
    }

    private static String name(Path path) {
        return String.valueOf(path.getFileName());
    }

    private abstract class Handle {
        final Call call;
        final Path path;
        final FileInode inode;

        Handle(Call call, Path path) throws NoSuchFileException {
            this.call = call;
            this.path = path;
            inode = file(path);
            handles.add(this);
        }

        /** A descriptor is gone even if closing it reports an error. */
        void release() throws IOException {
            if (handles.remove(this)) {
                admits(Call.CLOSE);
            }
        }
    }

    private final class Lock extends Handle implements Closeable {
        Lock(Path path) throws NoSuchFileException {
            super(Call.LOCK, path);
        }

        @Override
        public void close() throws IOException {
            release();
        }
    }

    private final class Mapped extends Handle implements MappedFile {
        private final byte[] contents;

        Mapped(Path path, int length) throws NoSuchFileException {
            super(Call.MAP, path);
            contents = Arrays.copyOf(inode.bytes(), length);
        }

        @Override
        public ByteBuffer bytes() {
            return ByteBuffer.wrap(contents);
        }

        @Override
        public void close() {
            handles.remove(this);
            Arrays.fill(contents, (byte) 0x55);
        }
    }

    private final class Descriptor extends Handle implements DiskFile {
        private final boolean writable;
        private @Nullable String unreported;

        Descriptor(Path path, boolean writable) throws NoSuchFileException {
            super(Call.OPEN, path);
            this.writable = writable;
        }

        private boolean allows(Call next) throws IOException {
            if (!handles.contains(this) || (next.changesTheDisk() && next != Call.SYNC && !writable)) {
                throw new AssertionError(path + " is not open for " + next);
            }
            return admits(next);
        }

        @Override
        public int read(ByteBuffer target, long position) throws IOException {
            int wanted = allows(Call.READ) ? target.remaining() : (target.remaining() + 1) / 2;
            byte[] bytes = inode.bytes();
            if (position >= bytes.length) {
                return -1;
            }
            int count = Math.min(wanted, bytes.length - (int) position);
            target.put(bytes, (int) position, count);
            return count;
        }

        @Override
        public int write(ByteBuffer source, long position) throws IOException {
            int count;
            try {
                count = allows(Call.WRITE) ? source.remaining() : (source.remaining() + 1) / 2;
            } catch (IOException e) {
                inode.write(source, (int) position, source.remaining() / 2);
                throw e;
            }
            count = (int) Math.min(count, inode.bytes().length + freeBytes() - position);
            if (count <= 0) {
                throw new IOException(NO_SPACE);
            }
            inode.write(source, (int) position, count);
            return count;
        }

        @Override
        public long size() throws IOException {
            allows(Call.STAT);
            return inode.bytes().length;
        }

        @Override
        public void truncate(long size) throws IOException {
            allows(Call.TRUNCATE);
            inode.truncate((int) size);
        }

        @Override
        public void sync() throws IOException {
            try {
                if (allows(Call.SYNC)) {
                    inode.sync();
                }
            } catch (IOException e) {
                failWriteBack(inode, String.valueOf(e.getMessage()));
            }
            String error = unreported;
            unreported = null;
            if (error != null) {
                throw new IOException(error);
            }
        }

        @Override
        public void close() throws IOException {
            release();
        }
    }
}
