package io.backspool.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A bounded cache of open files or mappings. Each is counted, and closed at once when it has left the cache and its
 * last user has let go. Users hold a lease only for the length of one operation, so the bound holds however many there
 * are.
 */
public final class HandleCache<K, V extends Closeable> implements Closeable {
    private final int capacity;
    private final Map<K, Lease> leases = new LinkedHashMap<>(16, 0.75f, true);
    private boolean closed;

    /** A cache that keeps at most this many handles that nobody is using. */
    public HandleCache(int capacity) {
        this.capacity = capacity;
    }

    /** The cached handle, or else a new one. Close the lease exactly once. */
    public Lease acquire(K key, IoCall<V> opener) throws IOException {
        synchronized (this) {
            if (closed) {
                throw new IllegalStateException("The archive is closed.");
            }
            Lease cached = leases.get(key);
            if (cached != null) {
                cached.users.incrementAndGet();
                return cached;
            }
        }
        Lease opened = new Lease(opener.call());
        try {
            Lease displaced = insert(key, opened);
            if (displaced != null) {
                displaced.close();
            }
            return opened;
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, opened);
            throw e;
        }
    }

    /** Returns the lease that no longer fits, if any. Handles are opened and closed outside the lock. */
    private synchronized @Nullable Lease insert(K key, Lease opened) {
        if (closed) {
            return opened;
        }
        Lease raced = leases.put(key, opened);
        return leases.size() > capacity
                ? leases.remove(leases.keySet().iterator().next())
                : raced;
    }

    /** Drops one handle, if it is cached. */
    void evict(K key) throws IOException {
        Lease lease;
        synchronized (this) {
            lease = leases.remove(key);
        }
        if (lease != null) {
            lease.close();
        }
    }

    /** Drops the handles whose keys match. */
    public void evictIf(Predicate<K> stale) throws IOException {
        List<Lease> evicted = new ArrayList<>();
        synchronized (this) {
            leases.entrySet().removeIf(entry -> stale.test(entry.getKey()) && evicted.add(entry.getValue()));
        }
        Closeables.closeAll(evicted);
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
        // The cache and the first caller.
        private final AtomicInteger users = new AtomicInteger(2);

        private Lease(V handle) {
            this.handle = handle;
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
