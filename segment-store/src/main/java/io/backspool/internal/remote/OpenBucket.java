package io.backspool.internal.remote;

import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.config.BucketPath;
import io.backspool.internal.io.BackgroundThreads;
import io.backspool.spi.RemoteStorage;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.Executor;

/** A connection to a bucket, with the memory and threads that its readers share. Thread-safe. */
public final class OpenBucket implements Closeable {
    /** As many requests run at once. */
    static final int THREADS = 16;

    private final BucketAddress address;
    private final RemoteStorage storage;
    private final Executor background = BackgroundThreads.pool("backspool-fetch", THREADS);
    private final RangeCache ranges;

    /** Opens a bucket without asking it anything. What is fetched from it may take up so much of the heap. */
    public OpenBucket(BucketAddress address, long cacheBytes) throws IOException {
        this.address = address;
        storage = address.open();
        ranges = new RangeCache(storage, background, cacheBytes);
    }

    /** Its URL. */
    public String url() {
        return address.url();
    }

    /** Its name in the API. */
    public BucketPath path() {
        return new BucketPath(address);
    }

    /** Its provider. */
    public RemoteStorage storage() {
        return storage;
    }

    Executor background() {
        return background;
    }

    RangeCache ranges() {
        return ranges;
    }

    @Override
    public void close() throws IOException {
        ranges.close();
        storage.close();
    }
}
