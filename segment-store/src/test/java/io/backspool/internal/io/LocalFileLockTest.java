package io.backspool.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFileLockTest {
    @TempDir
    Path directory;

    private Path file() {
        return directory.resolve("lock");
    }

    @Test
    void refusedCallersInThisJvmLeaveTheLockHeld() throws Exception {
        Path alias = Files.createSymbolicLink(directory.resolve("alias"), directory);
        Closeable lock = Disk.local().tryLock(file()).orElseThrow();
        try (lock) {
            assertThat(Disk.local().tryLock(file())).isEmpty();
            assertThat(Disk.local().tryLock(alias.resolve("lock"))).isEmpty();
            assertThat(tryLockInASecondCopyOfTheClasses()).isEmpty();

            assertThat(anotherJvmGetsTheLock()).isFalse();
        }
        assertThat(anotherJvmGetsTheLock()).isTrue();
    }

    @Test
    void lockOfAnotherJvmHoldsUntilThatIsKilled() throws Exception {
        Process holder = startHolder();
        try {
            assertThat(holder.inputReader(UTF_8).readLine()).isEqualTo("true");
            assertThat(Disk.local().tryLock(file())).isEmpty();
        } finally {
            holder.destroyForcibly().waitFor();
        }

        Disk.local().tryLock(file()).orElseThrow().close();
    }

    @Test
    void closingTwiceDoesNotReleaseTheNextHoldersLock() throws Exception {
        Closeable first = Disk.local().tryLock(file()).orElseThrow();
        first.close();
        Closeable second = Disk.local().tryLock(file()).orElseThrow();
        try (second) {
            first.close();

            assertThat(Disk.local().tryLock(file())).isEmpty();
            assertThat(anotherJvmGetsTheLock()).isFalse();
        }
    }

    @Test
    void failureToOpenTheFileLeavesItFree() throws IOException {
        Files.createDirectory(file());
        assertThatThrownBy(() -> Disk.local().tryLock(file())).isInstanceOf(IOException.class);
        Files.delete(file());

        Disk.local().tryLock(file()).orElseThrow().close();
    }

    /** As when a worker loads the plugin twice. */
    private Optional<?> tryLockInASecondCopyOfTheClasses() throws Exception {
        URL[] classes = {Disk.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
            Class<?> disk = loader.loadClass(Disk.class.getName());
            Object local = disk.getMethod("local").invoke(null);
            return (Optional<?>) disk.getMethod("tryLock", Path.class).invoke(local, file());
        }
    }

    private boolean anotherJvmGetsTheLock() throws Exception {
        Process holder = startHolder();
        try {
            String answer = holder.inputReader(UTF_8).readLine();
            assertThat(answer).isIn("true", "false");
            return Boolean.parseBoolean(answer);
        } finally {
            holder.destroyForcibly().waitFor();
        }
    }

    private Process startHolder() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        return new ProcessBuilder(java, "-cp", classPath, Holder.class.getName(), file().toString()).start();
    }

    /** Says whether it got the lock, and keeps it until it is killed or its parent goes. */
    static final class Holder {
        private Holder() {}

        public static void main(String[] args) throws IOException {
            try (Closeable lock = Disk.local().tryLock(Path.of(args[0])).orElse(null)) {
                System.out.println(lock != null);
                System.in.transferTo(OutputStream.nullOutputStream());
            }
        }
    }
}
