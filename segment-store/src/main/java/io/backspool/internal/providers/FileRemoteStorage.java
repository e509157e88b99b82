package io.backspool.internal.providers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.backspool.spi.RemoteStorage;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code file} remote storage: a directory, often on another disk or host, in which each key is a path.
 *
 * <p>An object is written to a temporary file beside its place, synced and renamed, so a crash leaves the old object or
 * the new. Readers take no lock and write nothing.
 */
public final class FileRemoteStorage implements RemoteStorage {
    private static final Pattern KEY_PART = Pattern.compile("(?!\\.\\.?$)[A-Za-z0-9._-]{1,255}");
    // The JDK keeps a native buffer as large as a thread's largest transfer to or from the heap.
    private static final int CHUNK_BYTES = 256 << 10;

    private final Duration lockWait;
    private @Nullable FileBucket bucket;

    public FileRemoteStorage() {
        this(Duration.ofSeconds(10));
    }

    FileRemoteStorage(Duration lockWait) {
        this.lockWait = lockWait;
    }

    @Override
    public String name() {
        return "file";
    }

    @Override
    public void open(URI url) {
        if (url.isOpaque() || url.getRawAuthority() != null || url.getPath().isEmpty()) {
            throw new IllegalArgumentException(
                    "A file URL has three slashes and an absolute path, and no host, as in file:///mnt/backup.");
        }
        if (url.getRawQuery() != null || url.getRawFragment() != null) {
            throw new IllegalArgumentException(
                    "A file URL has no query or fragment. In a directory's name, write ? as %3F and # as %23.");
        }
        // Path.of takes only escaped characters.
        Path root = Path.of(URI.create(url.toASCIIString()));
        if (root.getParent() == null) {
            throw new IllegalArgumentException("A file URL must name a directory, as in file:///mnt/backup.");
        }
        bucket = new FileBucket(root);
    }

    @Override
    public void put(String key, Path file) throws IOException {
        Path path = path(key);
        try (InputStream content = Files.newInputStream(file)) {
            write(path, content, temporary -> {
                Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
                return true;
            });
        }
    }

    @Override
    @SuppressWarnings("try") // The lock is only held.
    public Optional<String> putIf(String key, byte[] bytes, @Nullable String version) throws IOException {
        Path path = path(key);
        boolean written = write(path, new ByteArrayInputStream(bytes), temporary -> {
            try (FileKeyLock lock = FileKeyLock.acquire(lockFile(path), lockWait)) {
                if (!Objects.equals(version, read(path).map(Versioned::version).orElse(null))) {
                    return false;
                }
                touchAfter(temporary, version == null ? Instant.EPOCH : modified(path));
                Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
                return true;
            }
        });
        return written ? Optional.of(digest(bytes)) : Optional.empty();
    }

    private interface Publisher {
        /** Renames a complete temporary file into place, or returns false. */
        boolean publish(Path temporary) throws IOException;
    }

    private boolean write(Path path, InputStream content, Publisher publisher) throws IOException {
        Path directory = requireNonNull(path.getParent());
        try {
            Path temporary = bucket().createTemporary(directory);
            try {
                try (FileChannel out = FileChannel.open(temporary, WRITE)) {
                    byte[] chunk = new byte[Math.max(1, Math.min(content.available(), CHUNK_BYTES))];
                    OutputStream stream = Channels.newOutputStream(out);
                    for (int length; (length = content.read(chunk)) >= 0; ) {
                        stream.write(chunk, 0, length);
                    }
                    out.force(true);
                }
                if (!publisher.publish(temporary)) {
                    return false;
                }
            } finally {
                Files.deleteIfExists(temporary);
            }
            bucket().sync(directory);
            return true;
        } catch (IOException e) {
            throw bucket().failure("write", path, e);
        }
    }

    /**
     * Gives a file a later modification time than the one that it replaces, so that its stamp differs even if the size
     * and the inode do not. A file system may round the time, by up to two seconds.
     */
    private static void touchAfter(Path file, Instant previous) throws IOException {
        Instant now = Instant.now();
        Instant time = now.isAfter(previous) ? now : previous;
        for (long nanos = 1_000; nanos <= 10_000_000_000L; nanos *= 10) {
            Files.setLastModifiedTime(file, FileTime.from(time.plusNanos(nanos)));
            if (modified(file).isAfter(previous)) {
                return;
            }
        }
        throw new IOException("the file system does not keep modification times");
    }

    private static Instant modified(Path file) throws IOException {
        return Files.getLastModifiedTime(file).toInstant();
    }

    @Override
    public Optional<Versioned> get(String key) throws IOException {
        Path path = path(key);
        try {
            return read(path);
        } catch (IOException e) {
            throw bucket().failure("read", path, e);
        }
    }

    private Optional<Versioned> read(Path path) throws IOException {
        try {
            byte[] bytes = Files.readAllBytes(path);
            return Optional.of(new Versioned(ByteBuffer.wrap(bytes), digest(bytes)));
        } catch (NoSuchFileException e) {
            bucket().check();
            return Optional.empty();
        }
    }

    @Override
    public void get(String key, long position, ByteBuffer target) throws IOException {
        Path path = path(key);
        try (FileChannel file = FileChannel.open(path)) {
            long next = position;
            while (target.hasRemaining()) {
                int length =
                        file.read(target.slice(target.position(), Math.min(target.remaining(), CHUNK_BYTES)), next);
                if (length < 0) {
                    break;
                }
                target.position(target.position() + length);
                next += length;
            }
        } catch (NoSuchFileException e) {
            bucket().check();
            throw e;
        } catch (IOException e) {
            throw bucket().failure("read", path, e);
        }
    }

    @Override
    public List<Entry> list(String prefix) throws IOException {
        Path directory = prefix.isEmpty() ? bucket().root() : path(prefix.substring(0, prefix.length() - 1));
        List<Entry> entries = new ArrayList<>();
        try {
            list(directory, prefix, entries);
        } catch (IOException e) {
            throw bucket().failure("list", directory, e);
        }
        bucket().check();
        return entries;
    }

    private static void list(Path directory, String prefix, List<Entry> entries) throws IOException {
        for (String name : FileBucket.names(directory)) {
            if (!KEY_PART.matcher(name).matches()) {
                continue;
            }
            BasicFileAttributes file;
            try {
                file = Files.readAttributes(directory.resolve(name), BasicFileAttributes.class);
            } catch (NoSuchFileException e) {
                continue;
            }
            if (file.isDirectory()) {
                list(directory.resolve(name), prefix + name + "/", entries);
            } else if (file.isRegularFile()) {
                entries.add(new Entry(prefix + name, file.size(), file.lastModifiedTime() + " " + file.size()));
            }
        }
    }

    @Override
    public void delete(List<String> keys) throws IOException {
        Set<Path> directories = new LinkedHashSet<>();
        for (String key : keys) {
            Path path = path(key);
            try {
                delete(path);
            } catch (IOException e) {
                throw bucket().failure("delete", path, e);
            }
            directories.add(path.getParent());
        }
        bucket().check();
        for (Path directory : directories) {
            try {
                bucket().prune(directory);
            } catch (IOException e) {
                throw bucket().failure("delete in", directory, e);
            }
        }
    }

    /** Takes the key's lock, or a conditional write that has just compared versions would bring the object back. */
    @SuppressWarnings("try") // The lock is only held.
    private void delete(Path path) throws IOException {
        for (int attempt = 1; !Files.notExists(path) && !Files.isDirectory(path); attempt++) {
            try (FileKeyLock lock = FileKeyLock.acquire(lockFile(path), lockWait)) {
                Files.deleteIfExists(path);
                return;
            } catch (NoSuchFileException | FileNotFoundException e) {
                // Another delete has removed the directory, and a write may have brought it back. java.io throws the
                // same for a file that it may not open.
                if (attempt == FileBucket.ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** Named by a digest, because an object's name may leave no room for a suffix. */
    static Path lockFile(Path object) {
        return object.resolveSibling(
                digest(String.valueOf(object.getFileName()).getBytes(UTF_8)) + FileBucket.LOCK_SUFFIX);
    }

    private FileBucket bucket() {
        return requireNonNull(bucket, "open has not been called");
    }

    private Path path(String key) {
        for (String part : key.split("/", -1)) {
            if (!KEY_PART.matcher(part).matches()) {
                throw new IllegalArgumentException("'" + key + "' is not a valid key.");
            }
        }
        return bucket().root().resolve(key);
    }

    private static String digest(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes), 0, 16);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
