package io.backspool.cli.internal.restore;

import io.backspool.Replay;
import io.backspool.cli.internal.format.Words;
import io.backspool.model.BackspoolException;
import io.backspool.model.ReplayedRecord;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The second pass over a selection: it sends the records, and stops at the first that fails. */
final class Sending implements AutoCloseable {
    private static final int BUFFER_BYTES = 32 << 20;
    private static final int MIN_BATCH_BYTES = 16 << 10;
    private static final int MAX_BATCH_BYTES = 256 << 10;
    private static final int REQUEST_BYTES = 1 << 20;

    /** The producer goes by an estimate of a record's size that is a little too high. */
    private static final int ESTIMATE_BYTES = 1 << 10;

    private static final Duration LAST_ACKNOWLEDGEMENTS = Duration.ofSeconds(1);

    private final ClientSettings settings;
    private final RestoreOptions options;
    private final Schedule schedule;
    private final Producer<byte[], byte[]> producer;
    private final Map<String, Topic> bySource = new HashMap<>();
    private final AtomicLong acknowledged = new AtomicLong();
    private final AtomicReference<@Nullable String> failure = new AtomicReference<>();
    private long sent;

    private record Topic(String name, Router router, List<Partition> partitions) {}

    Sending(ClientSettings settings, RestoreOptions options, Schedule schedule, List<Transfer> transfers) {
        this.settings = settings;
        this.options = options;
        this.schedule = schedule;
        for (Transfer transfer : transfers) {
            Target target = transfer.target();
            Topic topic = new Topic(
                    target.name(),
                    new Router(options, target.partitions()),
                    IntStream.range(0, target.partitions())
                            .mapToObj(partition -> new Partition(transfer, partition))
                            .toList());
            transfer.load().sources.keySet().forEach(source -> bySource.put(source, topic));
        }
        producer = settings.client(
                sizes(transfers),
                all -> new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    /** Batches are as large as lets every partition have two, and the buffer holds the largest record. */
    private static Map<String, Object> sizes(List<Transfer> transfers) {
        long partitions = 0;
        long largest = 0;
        long limit = MAX_BATCH_BYTES;
        for (Transfer transfer : transfers) {
            partitions += transfer.load().partitions().length;
            largest = Math.max(largest, transfer.load().largestRecord + ESTIMATE_BYTES);
            limit = Math.min(limit, transfer.target().limit("max.message.bytes"));
        }
        return Map.of(
                "batch.size", (int) Math.min(limit, Math.max(MIN_BATCH_BYTES, BUFFER_BYTES / 2 / partitions)),
                "max.request.size", (int) Math.max(REQUEST_BYTES, largest),
                "buffer.memory", Math.max(BUFFER_BYTES, largest));
    }

    /** Sends the records, and waits for the answers. */
    Restore.Outcome run(Replay replay, LongConsumer progress) {
        try {
            replay.scan(record -> {
                send(record);
                progress.accept(sent);
                if (failure.get() != null) {
                    replay.stop();
                }
            });
            producer.flush();
        } catch (IOException | BackspoolException e) {
            stopFor(String.valueOf(e.getMessage()));
        } catch (KafkaException | IllegalStateException e) {
            stopFor(settings.explain(e));
        }
        producer.close(LAST_ACKNOWLEDGEMENTS);
        if (acknowledged.get() != sent) {
            stopFor("The cluster did not acknowledge every record.");
        }
        return new Restore.Outcome(acknowledged.get(), Optional.ofNullable(failure.get()));
    }

    private void stopFor(String reason) {
        failure.compareAndSet(null, Thread.interrupted() ? "The restore was interrupted." : reason);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the answer.
    private void send(ReplayedRecord record) throws IOException {
        Topic topic = bySource.get(record.topic());
        int number = topic == null ? -1 : topic.router().partitionOf(record);
        if (topic == null || number >= topic.partitions().size()) {
            throw new IOException("The store has changed since the plan was made.");
        }
        Partition partition = topic.partitions().get(number);
        if (partition.toSkip > 0) {
            partition.toSkip--;
            return;
        }
        Long timestamp = schedule.await(record.timestamp());
        if (partition.awaitsFirstAnswer()) {
            // A broker checks the order of a producer's batches only once it has stored one. Until then it would take
            // the second after rejecting the first.
            producer.flush();
            if (failure.get() != null) {
                return;
            }
        }
        partition.begun = true;
        sent++;
        producer.send(Payload.of(record).to(topic.name(), number, timestamp), partition);
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }

    /** One partition of a target. The producer's thread gives it the answers, in order. */
    private final class Partition implements Callback {
        private final String name;
        private long toSkip;
        private long nextOffset;
        private boolean begun;
        private volatile boolean answered;

        Partition(Transfer transfer, int number) {
            name = transfer.target().name() + "-" + number;
            toSkip = transfer.done(options, number);
            nextOffset = transfer.target().ends().get(number);
        }

        boolean awaitsFirstAnswer() {
            return begun && !answered;
        }

        @Override
        public void onCompletion(RecordMetadata answer, @Nullable Exception error) {
            if (error != null) {
                String what = error instanceof TimeoutException
                        ? "The cluster has stopped answering for " + name
                        : name + " did not take a record";
                abort(what + ": " + settings.explain(error));
                return;
            }
            answered = true;
            acknowledged.incrementAndGet();
            long expected = nextOffset++;
            if (!options.append && answer.hasOffset() && answer.offset() != expected) {
                abort("Something else is writing to " + name + ": a record got the offset "
                        + Words.number(answer.offset()) + ", not " + Words.number(expected) + ".");
            }
        }

        /** The producer would go on with the records behind a failed one, and leave a hole that no resume can see. */
        private void abort(String reason) {
            if (failure.compareAndSet(null, reason)) {
                producer.close(Duration.ZERO);
            }
        }
    }
}
