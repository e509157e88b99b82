package io.backspool.internal.io;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * A bounded, reference-counted cache of open files or mappings, for readers and for {@link AppendFiles}. Each is closed
 * when it has left the cache and its last user has released it. Users hold a lease only for the length of one operation, so
 * the bound holds however many there are.
 */
public final class HandleCache<K, V extends Closeable> implements Closeable {
    private final int capacity;
    private final ToLongFunction<V> weight;
    private final Map<K, Lease> leases = new LinkedHashMap<>(16, 0.75f, true);
    private long held;
    private boolean closed;

    /** A cache that keeps at most this many handles that nobody is using. */
    public HandleCache(int capacity) {
        this(capacity, handle -> 1);
    }

    /** The same, where a handle may count as several. The newest always stays. */
    public HandleCache(int capacity, ToLongFunction<V> weight) {
        this.capacity = capacity;
        this.weight = weight;
    }

    /** The cached handle, or else a new one. Close the lease exactly once. */
    public Lease acquire(K key, IoCallable<V> opener) throws IOException {
        return acquire(key, () -> true, opener);
    }

    /** The same, for a handle that {@link #evictStale} drops once {@code isCurrent} denies it or fails. */
    public Lease acquire(K key, IoCallable<Boolean> isCurrent, IoCallable<V> opener) throws IOException {
        synchronized (this) {
            if (closed) {
                throw new IllegalStateException("The archive is closed.");
            }
            Lease cached = leases.get(key);
            if (cached != null) {
                cached.users.incrementAndGet();
                cached.used = true;
                return cached;
            }
        }
        Lease opened = new Lease(opener.call(), isCurrent);
        try {
            Closeables.closeAll(insert(key, opened));
            return opened;
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, opened);
            throw e;
        }
    }

    /** Returns the leases that no longer fit. Handles are opened and closed outside the lock. */
    private synchronized List<Lease> insert(K key, Lease opened) {
        if (closed) {
            return List.of(opened);
        }
        List<Lease> displaced = new ArrayList<>();
        Lease raced = leases.put(key, opened);
        held += opened.weighs;
        if (raced != null) {
            take(raced, displaced);
        }
        for (Iterator<Lease> oldest = leases.values().iterator();
                held > capacity && leases.size() > 1;
                oldest.remove()) {
            take(oldest.next(), displaced);
        }
        return displaced;
    }

    private synchronized boolean take(Lease lease, List<Lease> taken) {
        held -= lease.weighs;
        return taken.add(lease);
    }

    /** Drops one handle, if it is cached. */
    void evict(K key) throws IOException {
        Lease lease;
        synchronized (this) {
            lease = leases.remove(key);
            held -= lease == null ? 0 : lease.weighs;
        }
        if (lease != null) {
            lease.close();
        }
    }

    /** Drops the handles whose keys match. */
    public void evictIf(Predicate<K> stale) throws IOException {
        List<Lease> evicted = new ArrayList<>();
        synchronized (this) {
            leases.entrySet().removeIf(entry -> stale.test(entry.getKey()) && take(entry.getValue(), evicted));
        }
        Closeables.closeAll(evicted);
    }

    /** Drops the handles that are no longer current. Those acquired since the last call are spared, and not asked. */
    public void evictStale() throws IOException {
        Map<K, Lease> idle = new HashMap<>();
        synchronized (this) {
            leases.forEach((key, lease) -> {
                if (!lease.used) {
                    idle.put(key, lease);
                }
                lease.used = false;
            });
        }
        idle.values().removeIf(Lease::isCurrent);
        evictIf(idle::containsKey);
    }

    @Override
    public void close() throws IOException {
        synchronized (this) {
            closed = true;
        }
        evictIf(key -> true);
    }

    /** The right to use a handle until {@link #close}. */
    public final class Lease implements Closeable {
        private final V handle;
        private final long weighs;
        // The cache and the first caller.
        private final AtomicInteger users = new AtomicInteger(2);

        private final IoCallable<Boolean> current;
        // Guarded by the cache.
        private boolean used = true;

        private Lease(V handle, IoCallable<Boolean> current) {
            this.handle = handle;
            weighs = weight.applyAsLong(handle);
            this.current = current;
        }

        private boolean isCurrent() {
            try {
                return current.call();
            } catch (IOException | RuntimeException e) {
                // The next reader opens the file again, and reports what is wrong.
                return false;
            }
        }

        /** The handle. */
        public V get() {
            return handle;
        }

        @Override
        public void close() throws IOException {
            if (users.decrementAndGet() == 0) {
                handle.close();
            }
        }
    }
}
