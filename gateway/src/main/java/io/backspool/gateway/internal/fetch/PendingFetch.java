package io.backspool.gateway.internal.fetch;

import io.backspool.gateway.internal.fetch.RecordMemory.Buffer;
import io.backspool.gateway.internal.protocol.Lease;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.jspecify.annotations.Nullable;

/**
 * One Fetch request until it is answered. It advances in steps, of which one runs at a time, and between them it holds
 * neither a thread nor memory for records.
 */
// Each step reports through the answer.
@SuppressWarnings("FutureReturnValueIgnored")
final class PendingFetch {
    private static final long POLL_NANOS = Duration.ofMillis(25).toNanos();
    private static final long MAX_WAIT_MS = 30_000;

    /** After so long no further partition is begun, since a filter can make each one a scan. */
    private static final long SCAN_NANOS = Duration.ofMillis(200).toNanos();

    private static final int MIN_SHARE_BYTES = 256 << 10;

    /** With less than one part in so many of a response left, a further read would seldom find a batch that fits. */
    private static final int LAST_PART = 16;

    /** A bucket's downloads begin for so many partitions after the one that is read. */
    private static final int PREFETCHED_PARTITIONS = 8;

    private final List<PartitionFetch> partitions;
    private final RecordMemory memory;
    private final ScheduledExecutorService workers;
    private final int minBytes;
    private final int clientsMaxBytes;
    private final int maxBytes;
    private final long deadline;
    private final CompletableFuture<FetchResponseData> answer = new CompletableFuture<>();
    private @Nullable Buffer buffer;

    PendingFetch(
            FetchRequestData request,
            int limit,
            List<PartitionFetch> partitions,
            RecordMemory memory,
            ScheduledExecutorService workers) {
        this.partitions = partitions;
        this.memory = memory;
        this.workers = workers;
        this.minBytes = request.minBytes();
        this.clientsMaxBytes = request.maxBytes();
        this.maxBytes = Math.max(0, Math.min(request.maxBytes(), limit));
        this.deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Math.min(request.maxWaitMs(), MAX_WAIT_MS));
    }

    CompletableFuture<FetchResponseData> start() {
        step(() -> read(null));
        return answer;
    }

    private void step(Runnable step) {
        try {
            if (answer.isDone()) {
                releaseBuffer();
            } else {
                step.run();
            }
        } catch (RuntimeException | Error e) {
            releaseBuffer();
            answer.completeExceptionally(e);
        }
    }

    /**
     * Reads what there is, and answers or waits.
     *
     * @param first the partition whose batch the buffer was awaited for, if it was
     */
    private void read(@Nullable PartitionFetch first) {
        List<PartitionFetch> ready = new ArrayList<>();
        long wish = 0;
        for (PartitionFetch partition : partitions) {
            if (partition.restart()) {
                ready.add(partition);
                wish += partition.maxBytes();
            }
        }
        if (ready.isEmpty()) {
            answerOrWait(0);
            return;
        }
        if (buffer == null) {
            buffer = memory.take((int) Math.min(wish, maxBytes));
        }
        if (first != null) {
            Collections.rotate(ready, -Math.max(0, ready.indexOf(first)));
        } else if (Math.min(wish, clientsMaxBytes) > Math.min(buffer.size(), maxBytes)) {
            // A client orders its partitions fairly for its own limit, but it cannot know of the gateway's.
            Collections.rotate(ready, ThreadLocalRandom.current().nextInt(ready.size()));
        }
        ByteBuffer bytes;
        try {
            bytes = buffer.bytes();
        } catch (OutOfMemoryError e) {
            ready.get(0).failForMemory();
            answerOrWait(0);
            return;
        }
        List<Runnable> prefetches = new ArrayList<>();
        try {
            fill(bytes, ready, prefetches);
        } finally {
            prefetches.forEach(Runnable::run);
        }
    }

    private void fill(ByteBuffer bytes, List<PartitionFetch> ready, List<Runnable> prefetches) {
        long started = System.nanoTime();
        int room = Math.min(bytes.capacity(), maxBytes);
        int share = Math.max(room / ready.size(), MIN_SHARE_BYTES);
        for (int i = 0; i < ready.size(); i++) {
            PartitionFetch partition = ready.get(i);
            boolean isFirst = bytes.position() == 0;
            int allowed = Math.min(partition.maxBytes(), room - bytes.position());
            if (!isFirst && (allowed <= 0 || allowed < Math.min(partition.maxBytes(), room / LAST_PART))) {
                continue;
            }
            // No more are begun than the rest of the response has full shares for.
            int ahead = Math.min(PREFETCHED_PARTITIONS, (room - bytes.position()) / share - 1);
            while (prefetches.size() < Math.min(ready.size(), i + 1 + ahead)) {
                prefetches.add(ready.get(prefetches.size()).prefetch());
            }
            int needed = partition.read(bytes, Math.min(allowed, share));
            // The response's first batch goes out whatever the client's limits, or the client would never get past it.
            int most = isFirst ? bytes.capacity() : allowed;
            // With room for a part of a batch, a read may find that the whole of it goes as stored.
            for (int tried = 0; needed > tried && needed <= most; ) {
                tried = needed;
                needed = partition.read(bytes, tried);
            }
            if (isFirst && needed > memory.budget()) {
                partition.failAsTooLarge(needed, memory.budget());
            } else if (isFirst && needed > most) {
                awaitBuffer(partition, needed);
                return;
            }
            if (bytes.position() > 0 && System.nanoTime() - started > SCAN_NANOS) {
                break;
            }
        }
        answerOrWait(bytes.position());
    }

    private void awaitBuffer(PartitionFetch partition, int size) {
        releaseBuffer();
        CompletableFuture<Buffer> granted = memory.await(size);
        answer.whenComplete((response, failure) -> granted.cancel(false));
        granted.thenAccept(large -> {
            buffer = large;
            try {
                workers.execute(() -> step(() -> read(partition)));
            } catch (RejectedExecutionException gatewayClosed) {
                releaseBuffer();
            }
        });
    }

    private void answerOrWait(int bytes) {
        // Waiting cannot add to a response that a limit has cut short.
        boolean enough = bytes >= minBytes || (bytes > 0 && partitions.stream().anyMatch(PartitionFetch::hasMore));
        if (bytes == 0) {
            releaseBuffer();
        }
        if (enough || mustAnswer()) {
            FetchResponseData response = response();
            if (answer.complete(response)) {
                buffer = null;
            }
            releaseBuffer();
        } else {
            releaseBuffer();
            pollLater();
        }
    }

    private boolean mustAnswer() {
        return partitions.isEmpty()
                || System.nanoTime() - deadline >= 0
                || partitions.stream().anyMatch(PartitionFetch::hasFailed);
    }

    private void pollLater() {
        long now = System.nanoTime();
        // All fetches poll at the same moments, so that an idle gateway seldom wakes.
        long delay = Math.min(deadline - now, POLL_NANOS - Math.floorMod(now, POLL_NANOS));
        workers.schedule(() -> step(this::poll), delay, TimeUnit.NANOSECONDS);
    }

    private void poll() {
        if (partitions.stream().anyMatch(PartitionFetch::hasMore) || mustAnswer()) {
            read(null);
        } else {
            pollLater();
        }
    }

    private void releaseBuffer() {
        if (buffer != null) {
            partitions.forEach(PartitionFetch::releaseBatches);
            buffer.release();
            buffer = null;
        }
    }

    private FetchResponseData response() {
        FetchResponseData response = buffer == null ? new FetchResponseData() : new LeasedResponse(buffer, partitions);
        FetchableTopicResponse topic = null;
        for (PartitionFetch partition : partitions) {
            if (topic == null || !topic.topic().equals(partition.topic())) {
                topic = new FetchableTopicResponse().setTopic(partition.topic());
                response.responses().add(topic);
            }
            topic.partitions().add(partition.toResponse());
        }
        return response;
    }

    /** A response whose records lie in a buffer, or in files, that the connection is to give back. */
    private static final class LeasedResponse extends FetchResponseData implements Lease {
        private final Lease buffer;
        private final List<PartitionFetch> partitions;

        LeasedResponse(Lease buffer, List<PartitionFetch> partitions) {
            this.buffer = buffer;
            this.partitions = partitions;
        }

        @Override
        public boolean isWanted() {
            return buffer.isWanted();
        }

        @Override
        public void release() {
            partitions.forEach(PartitionFetch::releaseBatches);
            buffer.release();
        }
    }
}
