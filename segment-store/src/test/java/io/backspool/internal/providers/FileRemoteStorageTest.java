package io.backspool.internal.providers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.backspool.spi.RemoteStorage;
import io.backspool.spi.RemoteStorage.Entry;
import io.backspool.spi.RemoteStorage.Versioned;
import io.backspool.spi.testkit.RemoteStorageContract;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileRemoteStorageTest extends RemoteStorageContract {
    private static final byte[] ONE = {1};
    private static final int INCREMENTS = 100;

    @TempDir
    Path dir;

    private final List<Process> children = new ArrayList<>();

    @Override
    protected RemoteStorage create() {
        return new FileRemoteStorage();
    }

    @Override
    protected URI bucket() {
        return dir.toUri();
    }

    @Override
    protected URI missingBucket() {
        return dir.resolve("unmounted/backup").toUri();
    }

    private static RemoteStorage at(Path root) {
        FileRemoteStorage storage = new FileRemoteStorage(Duration.ofMillis(50));
        storage.open(root.toUri());
        return storage;
    }

    private List<String> tree() throws IOException {
        try (Stream<Path> paths = Files.walk(dir)) {
            return paths.skip(1).map(path -> dir.relativize(path).toString()).toList();
        }
    }

    /** Starts a JVM, and waits for its first line. */
    private Process fork(Class<?> main, Path argument) throws IOException {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        main.getName(),
                        argument.toString())
                .redirectErrorStream(true)
                .start();
        children.add(child);
        assertThat(child.inputReader().readLine()).isEqualTo("ready");
        return child;
    }

    @AfterEach
    void killChildren() throws InterruptedException {
        for (Process child : children) {
            child.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "file://relative/x, three slashes",
        "file://user:secret@host/x, three slashes",
        "file:relative, three slashes",
        "file:///x?y, %3F",
        "file:///x#y, %23",
        "file:///, name a directory"
    })
    void wrongUrlIsRefusedWithAdvice(URI url, String advice) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> create().open(url))
                .withMessageContaining(advice)
                .withMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "../x", "/x", "a//b", "a/", "a/./b", "a~lock"})
    void invalidKeyIsRefused(String key) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> at(dir.resolve("b")).putIf(key, ONE, null));
    }

    @Test
    void keysArePathsAndNothingElseStays() throws IOException {
        RemoteStorage storage = at(dir.resolve("my backup"));
        storage.putIf("a/b", ONE, null);
        storage.putIf("a/b", ONE, "stale");
        storage.putIf("c/d/e", ONE, null);
        storage.delete(List.of("c/d/e"));
        assertThat(tree()).containsExactly("my backup", "my backup/a", "my backup/a/b");
    }

    @Test
    void missingParentIsNamedAndNotCreated() {
        assertThatIOException()
                .isThrownBy(() -> at(dir.resolve("unmounted/backup")).putIf("a/b", ONE, null))
                .withMessageContainingAll("no directory " + dir.resolve("unmounted"), "Mount or create it");
        assertThat(dir).isEmptyDirectory();
    }

    @Test
    void fileInPlaceOfTheDirectoryIsAnError() throws IOException {
        RemoteStorage storage = at(Files.createFile(dir.resolve("file")));
        assertThatIOException().isThrownBy(() -> storage.list("")).withMessageContaining("is a file");
        assertThatIOException().isThrownBy(() -> storage.get("a")).withMessageContaining("is a file");
    }

    @Test
    void readingChangesNoDirectory() throws IOException {
        at(dir).putIf("key", ONE, null);
        FileTime before = FileTime.fromMillis(1000);
        Files.setLastModifiedTime(dir, before);
        for (RemoteStorage storage : List.of(at(dir), at(dir.resolve("new")))) {
            storage.get("key");
            storage.list("");
        }
        at(dir).get("key", 0, ByteBuffer.allocate(1));
        assertThat(Files.getLastModifiedTime(dir)).isEqualTo(before);
    }

    @Test
    void stampChangesAlthoughTheLastWritersClockWasAhead() throws IOException {
        RemoteStorage storage = at(dir);
        String version = storage.putIf("key", ONE, null).orElseThrow();
        FileTime ahead = FileTime.from(Instant.now().plusSeconds(3600));
        Files.setLastModifiedTime(dir.resolve("key"), ahead);
        storage.putIf("key", new byte[] {2}, version);
        assertThat(Files.getLastModifiedTime(dir.resolve("key"))).isGreaterThan(ahead);
    }

    @Test
    void leftoversOfACrashAreNotListedAndGoOnceOld() throws IOException {
        for (String name : List.of("old~tmp", "old~lock")) {
            Files.setLastModifiedTime(Files.createFile(dir.resolve(name)), FileTime.fromMillis(1000));
        }
        Files.createFile(dir.resolve("new~tmp"));
        assertThat(at(dir).list("")).isEmpty();
        at(dir).putIf("key", ONE, null);
        assertThat(tree()).containsExactlyInAnyOrder("key", "new~tmp");
    }

    @Test
    void frozenHolderBlocksOnlyWritesOfItsKeyAndOnlyUntilItDies() throws Exception {
        RemoteStorage storage = at(dir);
        String version = storage.putIf("key", ONE, null).orElseThrow();
        Process holder = fork(Holder.class, FileRemoteStorage.lockFile(dir.resolve("key")));

        assertThatIOException()
                .isThrownBy(() -> storage.putIf("key", new byte[2], version))
                .withMessageContainingAll(dir.resolve("key").toString(), "resume or stop it");
        assertThatIOException().isThrownBy(() -> storage.delete(List.of("key")));
        assertThat(storage.putIf("other", ONE, null)).isPresent();
        assertThat(storage.list("")).map(Entry::key).containsExactlyInAnyOrder("key", "other");

        holder.destroyForcibly().waitFor();
        assertThat(storage.putIf("key", new byte[2], version)).isPresent();
        assertThat(tree()).containsExactlyInAnyOrder("key", "other");
    }

    /** Takes a lock while interrupted, has a second caller turned away, and keeps it. Neither may drop the lock. */
    static final class Holder {
        public static void main(String[] args) throws IOException {
            Thread.currentThread().interrupt();
            try (FileKeyLock lock = FileKeyLock.acquire(Path.of(args[0]), Duration.ZERO)) {
                System.out.println(FileKeyLock.tryAcquire(Path.of(args[0])) == null ? "ready" : "twice: " + lock);
                System.in.read();
            }
        }
    }

    @Test
    void deleteSucceedsWhileOthersRemoveAndRestoreItsDirectory() throws Exception {
        Path object = dir.resolve("a/key");
        RemoteStorage storage = new FileRemoteStorage();
        storage.open(dir.toUri());
        FutureTask<?> deletes = new FutureTask<>(() -> {
            for (int i = 0; i < 2000; i++) {
                storage.delete(List.of("a/key"));
            }
            return null;
        });
        new Thread(deletes).start();
        while (!deletes.isDone()) {
            File directory = object.getParent().toFile();
            if (directory.mkdir() || directory.exists()) {
                try {
                    Files.write(object, ONE);
                    Files.delete(object);
                    Files.delete(object.getParent());
                } catch (NoSuchFileException | DirectoryNotEmptyException e) {
                    // The delete came first, or has its lock file there.
                }
            }
        }
        deletes.get();
    }

    @Test
    void processesAndClassLoadersLoseNoIncrement() throws Exception {
        URL[] classPath = Stream.of(RemoteStorage.class, FileRemoteStorage.class, Counter.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        Path root = dir.resolve("bucket");
        fork(Counter.class, root);
        fork(Counter.class, root);
        try (URLClassLoader loader = new URLClassLoader(classPath, null)) {
            FutureTask<?> copy = new FutureTask<>((Callable<?>) loader.loadClass(Counter.class.getName())
                    .getConstructors()[0]
                    .newInstance(root));
            for (Process child : children) {
                child.getOutputStream().close();
            }
            new Thread(copy).start();
            new Counter(root).call();
            copy.get();
        }
        for (Process child : children) {
            assertThat(child.inputReader().lines()).isEmpty();
            assertThat(child.waitFor()).isZero();
        }
        assertThat(root.resolve("a/count")).hasContent(String.valueOf(4 * INCREMENTS));
        assertThat(tree()).containsExactlyInAnyOrder("bucket", "bucket/a", "bucket/a/count");
    }

    /** Adds to a shared count, and meanwhile has a shared directory come and go. */
    public record Counter(Path root) implements Callable<Void> {
        public static void main(String[] args) throws IOException {
            System.out.println("ready");
            System.in.read();
            new Counter(Path.of(args[0])).call();
        }

        @Override
        public Void call() throws IOException {
            RemoteStorage storage = new FileRemoteStorage();
            storage.open(root.toUri());
            for (int done = 0; done < INCREMENTS; ) {
                Versioned seen = storage.get("a/count").orElse(null);
                int count = seen == null
                        ? 0
                        : Integer.parseInt(UTF_8.decode(seen.bytes()).toString());
                byte[] next = String.valueOf(count + 1).getBytes(UTF_8);
                if (storage.putIf("a/count", next, seen == null ? null : seen.version())
                        .isPresent()) {
                    done++;
                    storage.putIf("b/c/passing", next, null);
                    storage.delete(List.of("b/c/passing"));
                }
            }
            return null;
        }
    }
}
