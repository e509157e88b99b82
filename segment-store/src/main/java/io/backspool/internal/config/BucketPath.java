package io.backspool.internal.config;

import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A bucket, or an object in one, where the API names a store or a file by a {@link Path}. It is only a name: it prints
 * as its URL, and belongs to no file system.
 */
public final class BucketPath implements Path {
    private final BucketAddress address;
    private final List<String> names;

    /** The bucket itself. */
    public BucketPath(BucketAddress address) {
        this(address, List.of());
    }

    private BucketPath(BucketAddress address, List<String> names) {
        this.address = address;
        this.names = names;
    }

    /** The bucket that it lies in. */
    public BucketAddress address() {
        return address;
    }

    @Override
    public Path resolve(String key) {
        return new BucketPath(
                address,
                Stream.concat(names.stream(), Stream.of(key.split("/"))).toList());
    }

    @Override
    public Path resolve(Path other) {
        return other.isAbsolute() ? other : resolve(other.toString());
    }

    @Override
    public Path getRoot() {
        return new BucketPath(address);
    }

    @Override
    public @Nullable Path getParent() {
        return names.isEmpty() ? null : new BucketPath(address, names.subList(0, names.size() - 1));
    }

    @Override
    public @Nullable Path getFileName() {
        return names.isEmpty() ? null : getName(names.size() - 1);
    }

    @Override
    public int getNameCount() {
        return names.size();
    }

    @Override
    public Path getName(int index) {
        return subpath(index, index + 1);
    }

    @Override
    public Path subpath(int begin, int end) {
        return key().subpath(begin, end);
    }

    private Path key() {
        return Path.of("", names.toArray(String[]::new));
    }

    @Override
    public boolean startsWith(Path other) {
        return other instanceof BucketPath && (this + "/").startsWith(other + "/");
    }

    @Override
    public boolean endsWith(Path other) {
        return other.isAbsolute() ? equals(other) : key().endsWith(other);
    }

    @Override
    public Path relativize(Path other) {
        if (other instanceof BucketPath path && path.getRoot().equals(getRoot())) {
            return key().relativize(path.key());
        }
        throw new IllegalArgumentException(other + " is not in " + address + ".");
    }

    @Override
    public boolean isAbsolute() {
        return true;
    }

    @Override
    public Path normalize() {
        return this;
    }

    @Override
    public Path toAbsolutePath() {
        return this;
    }

    @Override
    public Path toRealPath(LinkOption... options) {
        return this;
    }

    @Override
    public URI toUri() {
        return URI.create(toString());
    }

    @Override
    public FileSystem getFileSystem() {
        throw notLocal();
    }

    @Override
    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
        throw notLocal();
    }

    private UnsupportedOperationException notLocal() {
        return new UnsupportedOperationException(this + " is in a bucket, not in a file system.");
    }

    @Override
    public int compareTo(Path other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BucketPath path && address.url().equals(path.address.url()) && names.equals(path.names);
    }

    @Override
    public int hashCode() {
        return 31 * address.url().hashCode() + names.hashCode();
    }

    @Override
    public String toString() {
        return names.isEmpty() ? address.url() : address.url() + "/" + String.join("/", names);
    }
}
