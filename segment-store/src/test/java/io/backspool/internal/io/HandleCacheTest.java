package io.backspool.internal.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HandleCacheTest {
    @TempDir
    Path directory;

    private final HandleCache<String, DiskFile> cache = new HandleCache<>(2);

    @AfterEach
    void close() throws IOException {
        cache.close();
    }

    @Test
    void leastRecentlyUsedHandleMakesRoom() throws IOException {
        DiskFile a = use("a");
        DiskFile b = use("b");
        assertThat(use("a")).isSameAs(a);

        DiskFile c = use("c");

        assertThat(openness(a, b, c)).containsExactly(true, false, true);
    }

    @Test
    void displacedHandleClosesWithItsLastUser() throws IOException {
        var first = acquire("a");
        var second = acquire("a");
        DiskFile a = first.get();
        use("b");
        use("c");

        first.close();
        assertThat(isOpen(a)).isTrue();
        second.close();
        assertThat(isOpen(a)).isFalse();
    }

    @Test
    void evictionClosesOnlyWhatMatches() throws IOException {
        DiskFile a = use("a");
        DiskFile b = use("b");

        cache.evictIf("a"::equals);
        assertThat(openness(a, b)).containsExactly(false, true);
        cache.evict("b");
        assertThat(isOpen(b)).isFalse();
        assertThat(isOpen(use("a"))).isTrue();
    }

    @Test
    void closingSparesAHandleInUseAndRefusesNewUsers() throws IOException {
        DiskFile idle = use("a");
        var busy = acquire("b");

        cache.close();

        assertThat(openness(idle, busy.get())).containsExactly(false, true);
        assertThatThrownBy(() -> acquire("b")).hasMessage("The archive is closed.");
        busy.close();
        assertThat(isOpen(busy.get())).isFalse();
    }

    @Test
    void twoCallersThatOpenTheSameKeyLeaveOneHandle() throws IOException {
        List<DiskFile> overtaking = new ArrayList<>();

        DiskFile slower = use("a", () -> {
            overtaking.add(use("a"));
            return open("a");
        });

        assertThat(openness(overtaking.get(0), slower)).containsExactly(false, true);
    }

    @Test
    void handleThatOpensWhileTheCacheClosesIsNotLeaked() throws IOException {
        DiskFile late = use("a", () -> {
            cache.close();
            return open("a");
        });

        assertThat(isOpen(late)).isFalse();
    }

    private DiskFile open(String name) throws IOException {
        return Disk.local().openToRead(Files.writeString(directory.resolve(name), name));
    }

    private HandleCache<String, DiskFile>.Lease acquire(String name) throws IOException {
        return cache.acquire(name, () -> open(name));
    }

    private DiskFile use(String name) throws IOException {
        return use(name, () -> open(name));
    }

    private DiskFile use(String name, IoCallable<DiskFile> opener) throws IOException {
        try (var lease = cache.acquire(name, opener)) {
            assertThat(isOpen(lease.get())).isTrue();
            return lease.get();
        }
    }

    private static Stream<Boolean> openness(DiskFile... files) {
        return Stream.of(files).map(HandleCacheTest::isOpen);
    }

    private static boolean isOpen(DiskFile file) {
        try {
            file.size();
            return true;
        } catch (ClosedChannelException e) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
