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

/** Answers Fetch requests. It opens no sessions, so each request names all of its partitions. */
public final class FetchHandler {
    private static final int FIRST_VERSION_WITH_ZSTD = 10;

    private final ServedArchive archive;
    private final RecordMemory memory;
    private final ScheduledExecutorService workers;
    private final ReadFailures failures;

    public FetchHandler(
            ServedArchive archive, RecordMemory memory, ScheduledExecutorService workers, ThrottledWarnings warnings) {
        this.archive = archive;
        this.memory = memory;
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
        Isolation isolation = isolation(body.isolationLevel());
        boolean takesZstd = request.version() >= FIRST_VERSION_WITH_ZSTD;
        // A fetch waits only if all of its partitions exist, so without repeats the archive bounds what it holds.
        Map<TopicPartition, PartitionFetch> partitions = new LinkedHashMap<>();
        for (FetchTopic topic : body.topics()) {
            for (FetchPartition asked : topic.partitions()) {
                TopicPartition name = new TopicPartition(topic.topic(), asked.partition());
                partitions.put(name, new PartitionFetch(archive, name, asked, isolation, takesZstd, failures));
            }
        }
        return new PendingFetch(body, List.copyOf(partitions.values()), memory, workers).start();
    }
}
