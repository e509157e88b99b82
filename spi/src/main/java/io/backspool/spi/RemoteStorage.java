package io.backspool.spi;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the objects of a bucket. Selected by the scheme of {@code remote.url}, which is this provider's name.
 *
 * <p>Unlike the other providers, one instance serves a whole URL, and many threads call it at once after {@link #open}.
 *
 * <p>A key is relative to the URL. It has parts between single slashes, each of up to 255 ASCII letters, digits, dots,
 * hyphens and underscores, and none is {@code .} or {@code ..}. No key is both an object's and the start of another's
 * up to a slash. An object appears whole or not at all, and once a write has returned it is durable and every read and
 * listing shows it.
 *
 * <p>A provider retries what may pass, such as throttling or a cut download, for a bounded time. It then throws an
 * {@link IOException} whose message names the cause and holds no secret. A write that throws may still take effect.
 */
public interface RemoteStorage extends Provider, Closeable {
    /**
     * Binds this provider to a URL, once, after {@link #configure}. It writes nothing and asks no server: settings are
     * validated this way.
     *
     * @throws IllegalArgumentException if the URL is not one of this provider's; the message should say why
     */
    void open(URI url) throws IOException;

    /** Stores a local file's bytes under a key. Backspool never puts other bytes under that key. */
    void put(String key, Path file) throws IOException;

    /**
     * Stores a small object if the key has the version given, or has no object if that is null. Of any number of calls
     * with one version, in any processes, at most one succeeds.
     *
     * @return the new version, or nothing if the condition failed; a retry may have failed over its own first attempt
     */
    Optional<String> putIf(String key, byte[] bytes, @Nullable String version) throws IOException;

    /** A small object, whole, or nothing if there is none. A bucket that does not exist is an error. */
    Optional<Versioned> get(String key) throws IOException;

    /**
     * Reads an object from a position on, until the buffer is full or the object ends.
     *
     * @throws NoSuchFileException if there is no such object
     */
    void get(String key, long position, ByteBuffer target) throws IOException;

    /** All objects whose keys start with a prefix, which is empty or ends with a slash, in any order. */
    List<Entry> list(String prefix) throws IOException;

    /** Deletes objects. It is no error if one is absent. */
    void delete(List<String> keys) throws IOException;

    /** Releases connections and threads. It is called even if {@link #open} was not, or has failed. */
    @Override
    default void close() throws IOException {}

    /**
     * An object's content.
     *
     * @param bytes all of it
     * @param version what {@link #putIf} compares; it differs whenever the bytes do
     */
    record Versioned(ByteBuffer bytes, String version) {}

    /**
     * An object in a listing.
     *
     * @param key its whole key, with the prefix
     * @param sizeBytes its length
     * @param stamp any text that changes whenever the bytes do, so that a reader need not fetch them again
     */
    record Entry(String key, long sizeBytes, String stamp) {}
}
