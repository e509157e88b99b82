package io.backspool.internal.io;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What the kernel says that this process holds. A test that asks is skipped where there is no {@code /proc}. */
final class ThisProcess {
    private static final Path PROC = Path.of("/proc/self");

    private ThisProcess() {}

    static boolean maps(Path file) throws IOException {
        assumeTrue(Files.isDirectory(PROC));
        return Files.readString(PROC.resolve("maps")).contains(file.toRealPath().toString());
    }

    static int descriptorsIn(Path directory) throws IOException {
        assumeTrue(Files.isDirectory(PROC));
        Path real = directory.toRealPath();
        try (Stream<Path> descriptors = Files.list(PROC.resolve("fd"))) {
            return (int) descriptors.filter(link -> pointsInto(link, real)).count();
        }
    }

    private static boolean pointsInto(Path link, Path directory) {
        try {
            return Files.readSymbolicLink(link).startsWith(directory);
        } catch (IOException e) {
            // Another thread has closed the descriptor since it was listed.
            return false;
        }
    }
}
