package io.backspool.spi.testkit;

import static io.backspool.spi.testkit.WrongProvidersTest.assertFails;

import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the contract on a storage in memory that has one flaw at a time. */
class WrongRemoteStoragesTest {
    private static Flaw flaw = Flaw.NONE;
    private static boolean races;

    /** Each flaw, with the tests that it fails. */
    enum Flaw {
        NONE,
        MISSING_BUCKET_LOOKS_EMPTY("missingBucketOpensButEveryCallIsAnError"),
        READS_AT_MOST_64_KIB("rangedReadFillsTheBufferOrEndsWithTheObject"),
        FAILS_PAST_THE_END("rangedReadFillsTheBufferOrEndsWithTheObject"),
        REWINDS_THE_BUFFER("rangedReadFillsTheBufferOrEndsWithTheObject"),
        DROPS_THE_SLASH_OF_A_PREFIX("listingHasAllUnderItsPrefixAndNoMore"),
        DROPS_THE_SLASH_OF_A_URL("urlsInOneBucketDoNotSeeEachOther"),
        HIDES_DOT_FILES("takesEveryKindOfKey"),
        LISTS_ONE_PAGE("listsAndDeletesOverAThousandKeys"),
        DELETES_ONE_PAGE("listsAndDeletesOverAThousandKeys"),
        STAMPS_WITH_THE_SIZE("stampAndVersionChangeWithTheBytes"),
        IGNORES_CONDITIONS(
                "putIfWithNoVersionOnlyCreates", "putIfTakesOnlyTheCurrentVersion", "putIfWithAVersionDoesNotCreate"),
        ANY_VERSION_MATCHES_NO_OBJECT("putIfWithAVersionDoesNotCreate"),
        LOCKS_ONLY_ITS_INSTANCE("oneOfRacingWritersWins");

        final String[] fails;

        Flaw(String... fails) {
            this.fails = fails;
        }
    }

    @ParameterizedTest
    @EnumSource
    void flawFailsItsTestsAndNoOthers(Flaw tested) {
        flaw = tested;
        races = tested == Flaw.NONE || tested == Flaw.LOCKS_ONLY_ITS_INSTANCE;
        assertFails(Contract.class, tested.fails);
    }

    @Test
    void racesCanBeTurnedOff() {
        flaw = Flaw.LOCKS_ONLY_ITS_INSTANCE;
        races = false;
        assertFails(Contract.class);
    }

    static class Contract extends RemoteStorageContract {
        private final Map<String, RemoteStorage.Versioned> objects = new ConcurrentHashMap<>();

        @Override
        protected RemoteStorage create() {
            return new MemoryStorage(objects);
        }

        @Override
        protected URI bucket() {
            return URI.create("memory://bucket");
        }

        @Override
        protected URI missingBucket() {
            return URI.create("memory://missing/x");
        }

        @Override
        protected boolean testsRaces() {
            return races;
        }
    }

    private static final class MemoryStorage implements RemoteStorage {
        private final Map<String, Versioned> objects;
        private String root = "";
        private boolean missing;

        MemoryStorage(Map<String, Versioned> objects) {
            this.objects = objects;
        }

        @Override
        public String name() {
            return "memory";
        }

        @Override
        public void open(URI url) {
            if (url.isOpaque()) {
                throw new IllegalArgumentException("No bucket");
            }
            root = url.getPath().replaceFirst("/?$", "/");
            missing = url.getHost().equals("missing") && flaw != Flaw.MISSING_BUCKET_LOOKS_EMPTY;
        }

        private Map<String, Versioned> objects() throws IOException {
            if (missing) {
                throw new IOException("No such bucket");
            }
            return objects;
        }

        private String store(String key, byte[] bytes) throws IOException {
            String version = UUID.randomUUID().toString();
            objects().put(root + key, new Versioned(ByteBuffer.wrap(bytes), version));
            return version;
        }

        @Override
        public void put(String key, Path file) throws IOException {
            store(key, Files.readAllBytes(file));
        }

        @Override
        public Optional<String> putIf(String key, byte[] bytes, @Nullable String version) throws IOException {
            synchronized (flaw == Flaw.LOCKS_ONLY_ITS_INSTANCE ? this : objects) {
                String current = get(key).map(Versioned::version).orElse(null);
                if (flaw == Flaw.LOCKS_ONLY_ITS_INSTANCE) {
                    LockSupport.parkNanos(1_000_000);
                }
                boolean matches = Objects.equals(current, version)
                        || flaw == Flaw.IGNORES_CONDITIONS
                        || (flaw == Flaw.ANY_VERSION_MATCHES_NO_OBJECT && current == null);
                return matches ? Optional.of(store(key, bytes)) : Optional.empty();
            }
        }

        @Override
        public Optional<Versioned> get(String key) throws IOException {
            return Optional.ofNullable(objects().get(root + key))
                    .map(object -> new Versioned(object.bytes().duplicate(), object.version()));
        }

        @Override
        public void get(String key, long position, ByteBuffer target) throws IOException {
            ByteBuffer bytes =
                    get(key).orElseThrow(() -> new NoSuchFileException(key)).bytes();
            if (flaw == Flaw.FAILS_PAST_THE_END && position >= bytes.limit()) {
                throw new IOException("Range not satisfiable");
            }
            int from = (int) Math.min(position, bytes.limit());
            int length = Math.min(target.remaining(), bytes.limit() - from);
            if (flaw == Flaw.REWINDS_THE_BUFFER) {
                target.rewind();
            }
            target.put(bytes.slice(from, flaw == Flaw.READS_AT_MOST_64_KIB ? Math.min(length, 64 << 10) : length));
        }

        @Override
        public List<Entry> list(String prefix) throws IOException {
            boolean noSlash =
                    flaw == (prefix.isEmpty() ? Flaw.DROPS_THE_SLASH_OF_A_URL : Flaw.DROPS_THE_SLASH_OF_A_PREFIX);
            String start = (root + prefix).replaceFirst("/$", noSlash ? "" : "/");
            return objects().entrySet().stream()
                    .filter(object -> object.getKey().startsWith(start))
                    .filter(object ->
                            flaw != Flaw.HIDES_DOT_FILES || !object.getKey().contains("/."))
                    .limit(flaw == Flaw.LISTS_ONE_PAGE ? 1000 : Long.MAX_VALUE)
                    .map(object -> entry(object.getKey().substring(root.length()), object.getValue()))
                    .toList();
        }

        private static Entry entry(String key, Versioned object) {
            int size = object.bytes().limit();
            return new Entry(key, size, flaw == Flaw.STAMPS_WITH_THE_SIZE ? "size " + size : object.version());
        }

        @Override
        public void delete(List<String> keys) throws IOException {
            keys.stream()
                    .limit(flaw == Flaw.DELETES_ONE_PAGE ? 1000 : Long.MAX_VALUE)
                    .map(key -> root + key)
                    .forEach(objects()::remove);
        }
    }
}
