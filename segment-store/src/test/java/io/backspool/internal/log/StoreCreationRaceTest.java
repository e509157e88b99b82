package io.backspool.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoRunnable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A connector's tasks start together, and each creates the store if it finds none. */
class StoreCreationRaceTest {
    /** Leaves the files as they are while a task waits for its next turn. */
    private static final class Suspended extends Error {
        private static final long serialVersionUID = 1;
    }

    @TempDir
    Path dir;

    @Test
    void anotherTaskMayGetAnyDistanceBetweenAnyTwoCalls() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        StoreDirectory.create(before(calls::incrementAndGet), dir.resolve("alone/store"));
        assertThat(calls).hasValueGreaterThan(5);

        for (int mine = 0; mine < calls.get(); mine++) {
            for (int theirs = 1; theirs <= calls.get(); theirs++) {
                Path store = dir.resolve(mine + "-" + theirs + "/store");
                int distance = theirs;

                StoreDirectory.create(beforeCall(mine, () -> createUpTo(distance, store)), store);

                assertThat(StoreDirectory.exists(Disk.local(), store)).isTrue();
            }
        }
    }

    @Test
    void anotherTaskMayOpenItsPartitionBetweenAnyTwoCalls() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        open(before(calls::incrementAndGet), dir.resolve("alone"), 0);

        for (int mine = 0; mine < calls.get(); mine++) {
            Path store = dir.resolve("store-" + mine);

            open(beforeCall(mine, () -> open(before(() -> {}), store, 1)), store, 0);

            assertThat(StoreDirectory.open(Disk.local(), store).expected().partitions(0))
                    .containsExactlyInAnyOrder("orders-0", "orders-1");
        }
    }

    private static void open(Disk disk, Path store, int partition) throws IOException {
        StoreSettings settings = StoreSettings.parse(Map.of());
        try (StoreWriter writer = new StoreWriter(disk, InstantSource.system(), store, settings, Runnable::run)) {
            writer.open(new TopicPartition("orders", partition));
        }
    }

    private static void createUpTo(int call, Path store) throws IOException {
        try {
            StoreDirectory.create(
                    beforeCall(call, () -> {
                        throw new Suspended();
                    }),
                    store);
        } catch (Suspended expected) {
            // It is the first task's turn again.
        }
    }

    private static Disk beforeCall(int number, IoRunnable action) {
        AtomicInteger calls = new AtomicInteger();
        return before(() -> {
            if (calls.getAndIncrement() == number) {
                action.run();
            }
        });
    }

    /** The local disk, with an action before each call, and without the time that syncing a directory takes. */
    private static Disk before(IoRunnable action) {
        return (Disk) Proxy.newProxyInstance(
                Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, (proxy, method, arguments) -> {
                    action.run();
                    try {
                        return method.getName().equals("syncDirectory") ? null : method.invoke(Disk.local(), arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
