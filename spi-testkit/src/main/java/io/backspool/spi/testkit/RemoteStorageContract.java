package io.backspool.spi.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.backspool.spi.RemoteStorage;
import io.backspool.spi.RemoteStorage.Entry;
import io.backspool.spi.RemoteStorage.Versioned;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/**
 * What a remote storage must do. Each test works under a new random name in {@link #bucket}, and may leave objects
 * there.
 */
public abstract class RemoteStorageContract extends ProviderContract<RemoteStorage> {
    private static final int THREADS = 4;
    private static final int RACES = 20;

    private final String testName = UUID.randomUUID().toString();
    private final List<RemoteStorage> opened = new ArrayList<>();

    /** For subclasses. */
    protected RemoteStorageContract() {
        super(RemoteStorage.class);
    }

    /** The URL of a bucket that exists. The tests add one part to its path. */
    protected abstract URI bucket();

    /** A URL in a bucket that does not exist. */
    protected abstract URI missingBucket();

    /**
     * Whether to run the tests in which calls for one key overlap. Return false only for a stand-in server that is known
     * to get those wrong, and run them against the real one.
     */
    protected boolean testsRaces() {
        return true;
    }

    /** A new provider, opened on this test's own URL. It is closed after the test. */
    protected final RemoteStorage open() throws IOException {
        return open(url(""));
    }

    private RemoteStorage open(URI url) throws IOException {
        RemoteStorage storage = configured();
        opened.add(storage);
        storage.open(url);
        return storage;
    }

    private URI url(String suffix) {
        String bucket = bucket().toString();
        return URI.create(bucket + (bucket.endsWith("/") ? "" : "/") + testName + suffix);
    }

    @AfterEach
    final void closeProviders() throws IOException {
        for (RemoteStorage storage : opened) {
            storage.close();
        }
    }

    @Test
    void closesWithoutHavingOpened() {
        assertDoesNotThrow(() -> create().close());
        assertDoesNotThrow(() -> configured().close());
    }

    @Test
    void refusesAUrlWithNoLocation() {
        // The provider is closed afterwards, although it did not open.
        assertThrows(IllegalArgumentException.class, () -> open(URI.create(create().name() + ":nowhere")));
    }

    @Test
    void missingBucketOpensButEveryCallIsAnError() throws IOException {
        RemoteStorage storage = open(missingBucket());
        List<Executable> calls = List.of(
                () -> storage.get("key"),
                () -> storage.get("key", 0, ByteBuffer.allocate(1)),
                () -> storage.list(""),
                () -> put(storage, "key", bytes(1)),
                () -> storage.putIf("key", bytes(1), null),
                () -> storage.delete(List.of("key")));
        for (Executable call : calls) {
            IOException failure = assertThrows(IOException.class, call);
            assertFalse(failure instanceof NoSuchFileException, "A missing bucket passes for a missing object");
        }
    }

    @Test
    void anotherInstanceReadsWhatWasPut() throws IOException {
        RemoteStorage writer = open();
        RemoteStorage reader = open();
        for (int size : List.of(0, 1, 70_000, (3 << 20) + 1)) {
            String key = "sizes/" + size;
            put(writer, key, bytes(size));
            assertArrayEquals(bytes(size), content(reader, key), key);
            assertEquals(size, entry(reader, "sizes/", key).sizeBytes(), "The listed size of " + key);
        }
    }

    @Test
    void putCanBeRepeated() throws IOException {
        RemoteStorage storage = open();
        put(storage, "key", bytes(10));
        put(storage, "key", bytes(10));
        assertArrayEquals(bytes(10), content(storage, "key"));
        assertEquals(List.of("key"), keys(storage, ""));
    }

    @Test
    void takesEveryKindOfKey() throws IOException {
        RemoteStorage storage = open();
        List<String> keys =
                List.of("-", "...", ".hidden/.lock", "Az09._-", "a.tmp", "a/b/c/d/e", "long/" + "x".repeat(255));
        for (String key : keys) {
            assertTrue(storage.putIf(key, key.getBytes(UTF_8), null).isPresent(), key);
        }
        for (String key : keys) {
            assertArrayEquals(key.getBytes(UTF_8), content(storage, key), key);
        }
        assertEquals(keys, keys(storage, ""));
    }

    @Test
    void rangedReadFillsTheBufferOrEndsWithTheObject() throws IOException {
        RemoteStorage storage = open();
        for (int size : List.of(0, 300_000)) {
            byte[] object = bytes(size);
            put(storage, "object-" + size, object);
            for (long position : List.of(0L, 1L, 299_999L, 300_000L, 300_001L, 1L << 40)) {
                for (int length : size == 0 ? List.of(1) : List.of(0, 1, 200_000)) {
                    int from = (int) Math.min(position, size);
                    byte[] expected = Arrays.copyOfRange(object, from, Math.min(from + length, size));
                    ByteBuffer slice = ByteBuffer.allocate(length + 20).slice(3, length + 12);
                    for (ByteBuffer target : List.of(slice, ByteBuffer.allocateDirect(length + 12))) {
                        storage.get(
                                "object-" + size, position, target.position(7).limit(7 + length));
                        assertRead(expected, target, length, length + " bytes at " + position + " of " + size);
                    }
                }
            }
        }
    }

    private static void assertRead(byte[] expected, ByteBuffer target, int length, String read) {
        assertEquals(7 + expected.length, target.position(), "The position, from 7, after a read of " + read);
        assertEquals(7 + length, target.limit(), "The limit after a read of " + read);
        ByteBuffer whole = ByteBuffer.allocate(target.capacity()).put(7, expected);
        assertEquals(-1, whole.mismatch(target.clear()), "The first wrong byte in the buffer after a read of " + read);
    }

    @Test
    void missingObjectIsNothingOrNoSuchFile() throws IOException {
        RemoteStorage storage = open();
        assertMissing(storage, "key");
        assertEquals(List.of(), keys(storage, ""));
        put(storage, "a/b", bytes(1));
        assertMissing(storage, "a/c");
        assertMissing(storage, "b/a");
        assertEquals(List.of(), keys(storage, "b/"));
    }

    private static void assertMissing(RemoteStorage storage, String key) throws IOException {
        assertEquals(Optional.empty(), storage.get(key), key);
        assertThrows(NoSuchFileException.class, () -> storage.get(key, 0, ByteBuffer.allocate(1)), key);
        assertThrows(NoSuchFileException.class, () -> storage.get(key, 5, ByteBuffer.allocate(1)), key);
    }

    @Test
    void listingHasAllUnderItsPrefixAndNoMore() throws IOException {
        RemoteStorage storage = open();
        List<String> keys = List.of("a-1.x", "a-1/deep/er", "a-1/x", "a-10/x", "b/a-1/x");
        for (String key : keys) {
            put(storage, key, bytes(1));
        }
        assertEquals(keys, keys(storage, ""));
        assertEquals(List.of("a-1/deep/er", "a-1/x"), keys(storage, "a-1/"));
        assertEquals(List.of("a-1/deep/er"), keys(storage, "a-1/deep/"));
        assertEquals(List.of(), keys(storage, "a/"));
    }

    @Test
    void urlsInOneBucketDoNotSeeEachOther() throws IOException {
        RemoteStorage one = open(url("-1"));
        RemoteStorage ten = open(url("-10"));
        put(ten, "key", bytes(10));
        assertMissing(one, "key");
        assertEquals(List.of(), keys(one, ""));
        assertTrue(one.putIf("key", bytes(1), null).isPresent());
        one.delete(List.of("key"));
        assertArrayEquals(bytes(10), content(ten, "key"));
    }

    @Test
    void slashAtTheEndOfAUrlChangesNothing() throws IOException {
        put(open(url("/")), "a/key", bytes(1));
        assertEquals(List.of("a/key"), keys(open(), ""));
    }

    @Test
    void listsAndDeletesOverAThousandKeys() throws Exception {
        RemoteStorage storage = open();
        List<String> keys =
                IntStream.range(1000, 2003).mapToObj(i -> "many/" + i).toList();
        inParallel(thread -> {
            for (int i = thread; i < keys.size(); i += THREADS) {
                put(storage, keys.get(i), bytes(1));
            }
            return thread;
        });
        List<String> listed = keys(storage, "many/");
        assertEquals(keys.size(), listed.size(), "The number of keys listed");
        assertEquals(keys, listed);
        storage.delete(keys.subList(1, keys.size()));
        assertEquals(keys.subList(0, 1), keys(storage, ""), "What a delete of all but the first key has left");
    }

    @Test
    void deleteRemovesWhatIsNamedAndIgnoresWhatIsAbsent() throws IOException {
        RemoteStorage storage = open();
        storage.delete(List.of("absent"));
        put(storage, "a/1", bytes(1));
        put(storage, "a/10", bytes(1));
        storage.delete(List.of());
        storage.delete(List.of("absent", "a/1", "b/absent"));
        assertMissing(storage, "a/1");
        assertEquals(List.of("a/10"), keys(storage, ""));
    }

    @Test
    void stampAndVersionChangeWithTheBytes() throws IOException {
        RemoteStorage storage = open();
        Set<String> stamps = new HashSet<>();
        Set<String> versions = new HashSet<>();
        String version = null;
        // One length, in quick succession: neither the size nor a coarse clock tells these apart.
        for (byte i = 0; i < 10; i++) {
            version = storage.putIf("key", new byte[] {i}, version).orElseThrow();
            assertTrue(versions.add(version), "The version " + version + " is used again for other bytes");
            String stamp = entry(storage, "", "key").stamp();
            assertTrue(stamps.add(stamp), "The stamp " + stamp + " is used again for other bytes");
        }
    }

    @Test
    void putIfWithNoVersionOnlyCreates() throws IOException {
        RemoteStorage storage = open();
        assertTrue(storage.putIf("key", bytes(0), null).isPresent());
        assertEquals(Optional.empty(), open().putIf("key", bytes(2), null), "A second creation");
        assertArrayEquals(bytes(0), content(storage, "key"));
        storage.delete(List.of("key"));
        assertTrue(storage.putIf("key", bytes(3), null).isPresent(), "A creation after a delete");
    }

    @Test
    void putIfTakesOnlyTheCurrentVersion() throws IOException {
        RemoteStorage storage = open();
        RemoteStorage other = open();
        String first = storage.putIf("key", bytes(1), null).orElseThrow();
        assertEquals(first, other.get("key").orElseThrow().version(), "The version from putIf, and from get");
        String second = other.putIf("key", bytes(2), first).orElseThrow();
        assertNotEquals(first, second);
        assertEquals(Optional.empty(), storage.putIf("key", bytes(3), first), "A write with a stale version");
        assertArrayEquals(bytes(2), content(storage, "key"));
        assertEquals(second, storage.get("key").orElseThrow().version());
    }

    @Test
    void putIfWithAVersionDoesNotCreate() throws IOException {
        RemoteStorage storage = open();
        String version = storage.putIf("key", bytes(1), null).orElseThrow();
        storage.delete(List.of("key"));
        assertEquals(Optional.empty(), storage.putIf("key", bytes(2), version), "A write over a deleted object");
        assertMissing(storage, "key");
    }

    @Test
    void oneOfRacingWritersWins() throws Exception {
        assumeTrue(testsRaces(), "testsRaces() is false");
        List<RemoteStorage> instances = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            // Two threads share each instance.
            instances.add(i % 2 == 0 ? open() : instances.get(i - 1));
        }
        for (int race = 0; race < RACES; race++) {
            String created = race(instances, "key-" + race, null);
            race(instances, "key-" + race, created);
        }
    }

    /** Has all instances write with one version, and returns the winner's. */
    private static String race(List<RemoteStorage> instances, String key, @Nullable String version) throws Exception {
        int size = version == null ? 100 : 200;
        List<Optional<String>> results =
                inParallel(thread -> instances.get(thread).putIf(key, bytes(size + thread), version));
        List<Optional<String>> wins =
                results.stream().filter(Optional::isPresent).toList();
        assertEquals(1, wins.size(), "The number of writers that succeeded with the version " + version);
        assertArrayEquals(bytes(size + results.indexOf(wins.get(0))), content(instances.get(0), key), "The winner's");
        return wins.get(0).orElseThrow();
    }

    @Test
    void readerSeesAWholeObjectWithItsOwnVersion() throws Exception {
        assumeTrue(testsRaces(), "testsRaces() is false");
        RemoteStorage writer = open();
        RemoteStorage reader = open();
        int size = 200_000;
        List<String> versions = new ArrayList<>();
        versions.add(writer.putIf("key", bytes(size), null).orElseThrow());
        AtomicBoolean writing = new AtomicBoolean(true);
        List<Set<Seen>> seen = inParallel(thread -> {
            Set<Seen> reads = new HashSet<>();
            try {
                for (int i = 1; thread == 0 && i <= RACES; i++) {
                    versions.add(writer.putIf("key", bytes(size + i), versions.get(i - 1))
                            .orElseThrow());
                }
                while (thread > 0 && writing.get()) {
                    Versioned read = reader.get("key").orElseThrow();
                    int length = read.bytes().remaining();
                    assertTrue(length >= size && ByteBuffer.wrap(bytes(length)).equals(read.bytes()), "A torn object");
                    reads.add(new Seen(length - size, read.version()));
                }
            } finally {
                writing.set(false);
            }
            return reads;
        });
        seen.stream()
                .flatMap(Set::stream)
                .forEach(read -> assertEquals(versions.get(read.write()), read.version(), "The version of " + read));
    }

    private record Seen(int write, String version) {}

    private interface Work<T> {
        T run(int thread) throws IOException;
    }

    /** Starts the work on all threads at once, and returns their results in order. */
    private static <T> List<T> inParallel(Work<T> work) throws Exception {
        CyclicBarrier start = new CyclicBarrier(THREADS);
        List<Callable<T>> tasks = IntStream.range(0, THREADS)
                .<Callable<T>>mapToObj(thread -> () -> {
                    start.await();
                    return work.run(thread);
                })
                .toList();
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> result : pool.invokeAll(tasks)) {
                results.add(result.get());
            }
            return results;
        } finally {
            pool.shutdownNow();
        }
    }

    /** The same random bytes for the same size. */
    private static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    /** The file is overwritten afterwards, so an object that merely links to it is noticed. */
    private static void put(RemoteStorage storage, String key, byte[] bytes) throws IOException {
        Path file = Files.createTempFile("object", null);
        try {
            storage.put(key, Files.write(file, bytes));
            assertArrayEquals(bytes, Files.readAllBytes(file), "The local file after a put");
            Files.write(file, new byte[0]);
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private static byte[] content(RemoteStorage storage, String key) throws IOException {
        ByteBuffer buffer = storage.get(key)
                .orElseThrow(() -> new AssertionError(key + " is not found"))
                .bytes();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    private static List<String> keys(RemoteStorage storage, String prefix) throws IOException {
        return storage.list(prefix).stream().map(Entry::key).sorted().toList();
    }

    private static Entry entry(RemoteStorage storage, String prefix, String key) throws IOException {
        return storage.list(prefix).stream()
                .filter(entry -> entry.key().equals(key))
                .findFirst()
                .orElseThrow(() -> new AssertionError(key + " is not listed"));
    }
}
