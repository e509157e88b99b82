package io.backspool.gateway.internal.fetch;

import io.backspool.gateway.internal.protocol.Lease;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The direct memory that fetch responses are read into and sent from, one buffer for each. As it fills, responses get
 * smaller, so that only a large batch ever waits for it. Thread-safe.
 */
public final class RecordMemory implements AutoCloseable {
    /** The size of a response that has more than one batch. A larger one would only delay its first byte. */
    static final int MAX_RESPONSE_BYTES = 4 << 20;

    /** A buffer that can always be had. It is not counted, since each connection has one at most. */
    private static final int MIN_BYTES = 32 << 10;

    private static final int SHARES_OF_FREE = 16;
    private static final int MAX_SPARE_BYTES = 32 << 20;

    /** Memory is short when a response is cut below this, and counts as wanted for so long afterwards. */
    private static final int AMPLE_BYTES = 512 << 10;

    private static final long WANTED_NANOS = Duration.ofSeconds(1).toNanos();

    private final long budget;
    private final Deque<Waiter> waiters = new ArrayDeque<>();

    /** Buffers for reuse, the last to be released first. Together with those in use, they stay within the budget. */
    private final Deque<ByteBuf> spares = new ArrayDeque<>();

    private long usedBytes;

    /** The part of {@link #usedBytes} that is in large buffers. */
    private long largeBytes;

    private long spareBytes;
    private long wantedUntil = System.nanoTime();
    private boolean closed;

    private record Waiter(int size, CompletableFuture<Buffer> granted) {}

    public RecordMemory(long budget) {
        this.budget = budget;
    }

    long budget() {
        return budget;
    }

    /** A buffer at once, which is smaller than wished if memory is short. */
    synchronized Buffer take(int wish) {
        int full = pooledSize(wish);
        long share = waiters.stream().allMatch(waiter -> isLarge(waiter.size))
                ? Long.highestOneBit(ordinaryRoom() / SHARES_OF_FREE)
                : 0;
        int size = (int) Math.max(MIN_BYTES, Math.min(full, share));
        if (size < Math.min(full, AMPLE_BYTES)) {
            wantedUntil = System.nanoTime() + WANTED_NANOS;
        }
        return reserve(size);
    }

    /** A buffer of at least a size that is within the budget, when its turn comes. Cancelling gives up the turn. */
    // The stage only tidies up after a cancellation.
    @SuppressWarnings("FutureReturnValueIgnored")
    CompletableFuture<Buffer> await(int size) {
        int rounded = isLarge(size) || pooledSize(size) > budget ? size : pooledSize(size);
        Waiter waiter = new Waiter(rounded, new CompletableFuture<>());
        synchronized (this) {
            waiters.add(waiter);
        }
        waiter.granted.exceptionally(cancelled -> {
            synchronized (this) {
                waiters.remove(waiter);
            }
            grant();
            return null;
        });
        grant();
        return waiter.granted;
    }

    private static int pooledSize(int bytes) {
        return bytes <= MIN_BYTES ? MIN_BYTES : Integer.highestOneBit(bytes - 1) << 1;
    }

    private static int counted(int size) {
        return size > MIN_BYTES ? size : 0;
    }

    private static boolean isLarge(int size) {
        return size > MAX_RESPONSE_BYTES;
    }

    /** What more the buffers that are not large can have, without ever being what a large one waits for. */
    private long ordinaryRoom() {
        long awaited = waiters.stream()
                .mapToInt(Waiter::size)
                .filter(RecordMemory::isLarge)
                .max()
                .orElse(0);
        return Math.max(0, budget - usedBytes - Math.max(0, awaited - largeBytes));
    }

    /** The first to have asked, or else one that can pass the large ones, which may wait long for a slow client. */
    private Optional<Waiter> nextInTurn() {
        return Optional.ofNullable(waiters.peekFirst())
                .filter(first -> usedBytes + first.size <= budget)
                .or(() -> waiters.stream()
                        .filter(waiter -> !isLarge(waiter.size))
                        .findFirst()
                        .filter(ordinary -> ordinary.size <= ordinaryRoom()));
    }

    private void grant() {
        List<Runnable> handOvers = new ArrayList<>();
        synchronized (this) {
            for (Optional<Waiter> next = nextInTurn(); next.isPresent(); next = nextInTurn()) {
                Waiter waiter = next.get();
                waiters.remove(waiter);
                Buffer buffer = reserve(waiter.size);
                handOvers.add(() -> {
                    if (!waiter.granted.complete(buffer)) {
                        buffer.release();
                    }
                });
            }
        }
        handOvers.forEach(Runnable::run);
    }

    private Buffer reserve(int size) {
        usedBytes += counted(size);
        largeBytes += isLarge(size) ? size : 0;
        Buffer buffer = new Buffer(size);
        for (Iterator<ByteBuf> each = spares.iterator(); buffer.memory == null && each.hasNext(); ) {
            ByteBuf spare = each.next();
            if (spare.capacity() == size) {
                each.remove();
                spareBytes -= size;
                buffer.memory = spare;
            }
        }
        trimSpares();
        return buffer;
    }

    private void trimSpares() {
        long allowed = closed ? 0 : Math.min(MAX_SPARE_BYTES, budget - usedBytes);
        while (spareBytes > allowed) {
            ByteBuf oldest = spares.removeLast();
            spareBytes -= oldest.capacity();
            oldest.release();
        }
    }

    /** Frees the spare buffers now, and each of the others when it is released. */
    @Override
    public synchronized void close() {
        closed = true;
        trimSpares();
    }

    /** The memory of one response. It has one user at a time. */
    final class Buffer implements Lease {
        private final int size;
        private @Nullable ByteBuf memory;

        private Buffer(int size) {
            this.size = size;
        }

        int size() {
            return size;
        }

        /** All of it. The first call may allocate it, which so happens outside the lock and off the event loop. */
        ByteBuffer bytes() {
            if (memory == null) {
                memory = Unpooled.directBuffer(size, size);
            }
            return memory.nioBuffer(0, size);
        }

        @Override
        public boolean isWanted() {
            synchronized (RecordMemory.this) {
                return counted(size) > 0 && (!waiters.isEmpty() || wantedUntil - System.nanoTime() > 0);
            }
        }

        @Override
        public void release() {
            synchronized (RecordMemory.this) {
                if (memory != null && !isLarge(size)) {
                    spares.addFirst(memory);
                    spareBytes += size;
                } else if (memory != null) {
                    memory.release();
                }
                memory = null;
                usedBytes -= counted(size);
                largeBytes -= isLarge(size) ? size : 0;
                trimSpares();
            }
            grant();
        }
    }
}
