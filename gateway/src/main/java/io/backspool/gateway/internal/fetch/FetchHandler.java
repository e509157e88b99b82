package io.backspool.gateway.internal.fetch;

import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.Request;
import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.model.Isolation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Answers Fetch requests. It opens no sessions, so each request names all of its partitions. */
public final class FetchHandler {
    private static final int FIRST_VERSION_WITH_ZSTD = 10;

    /**
     * Only this library checks CRCs by default. What is sent from a file changes with that file until the client has
     * read it, as when someone truncates the log, so all others get a copy.
     */
    private static final String CHECKS_CRCS = "apache-kafka-java";

    /**
     * A response that fits the socket's buffers is sent without waiting for the consumer, who also spends less on it.
     * Over a network, more round trips would cost more than that gains.
     */
    private static final int LOOPBACK_RESPONSE_BYTES = 2 << 20;

    private final ServedArchive archive;
    private final RecordMemory memory;
    private final @Nullable ChecksAhead checks;
    private final ScheduledExecutorService workers;
    private final ReadFailures failures;

    /** A handler that, without {@code checks}, sends all records from memory. */
    public FetchHandler(
            ServedArchive archive,
            RecordMemory memory,
            @Nullable ChecksAhead checks,
            ScheduledExecutorService workers,
            ThrottledWarnings warnings) {
        this.archive = archive;
        this.memory = memory;
        this.checks = checks;
        this.workers = workers;
        this.failures = new ReadFailures(warnings);
    }

    /** Later versions name topics by their IDs, which an archive need not have. */
    public Api api() {
        return new Api(ApiKeys.FETCH, 4, 12, this::handle);
    }

    static Isolation isolation(byte level) {
        return level == 0 ? Isolation.READ_UNCOMMITTED : Isolation.READ_COMMITTED;
    }

    private CompletableFuture<FetchResponseData> handle(Request request) {
        FetchRequestData body = (FetchRequestData) request.body();
        // Epoch 0 asks for a session, which a broker may decline, and -1 for none.
        if (body.sessionEpoch() != 0 && body.sessionEpoch() != -1) {
            return CompletableFuture.completedFuture(
                    new FetchResponseData().setErrorCode(Errors.FETCH_SESSION_ID_NOT_FOUND.code()));
        }
        boolean takesZstd = request.version() >= FIRST_VERSION_WITH_ZSTD;
        // Nothing looks at the codec of a batch that is sent from its file.
        boolean takesFiles = takesZstd && request.clientSoftware().equals(CHECKS_CRCS);
        PartitionFetch.Client client = new PartitionFetch.Client(
                request.client(), isolation(body.isolationLevel()), takesZstd, takesFiles ? checks : null);
        // A fetch waits only if all of its partitions exist, so without repeats the archive bounds what it holds.
        Map<TopicPartition, PartitionFetch> partitions = new LinkedHashMap<>();
        for (FetchTopic topic : body.topics()) {
            for (FetchPartition asked : topic.partitions()) {
                TopicPartition name = new TopicPartition(topic.topic(), asked.partition());
                partitions.put(name, new PartitionFetch(archive, name, asked, client, failures));
            }
        }
        int limit = request.client().getAddress().isLoopbackAddress()
                ? LOOPBACK_RESPONSE_BYTES
                : RecordMemory.MAX_RESPONSE_BYTES;
        return new PendingFetch(body, limit, List.copyOf(partitions.values()), memory, workers).start();
    }
}
