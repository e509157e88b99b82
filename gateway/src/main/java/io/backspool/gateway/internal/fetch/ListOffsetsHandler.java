package io.backspool.gateway.internal.fetch;

import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_LOCAL_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_PENDING_UPLOAD_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIERED_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.MAX_TIMESTAMP;

import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.Request;
import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedPartition;
import io.backspool.internal.fetch.TimedOffset;
import io.backspool.model.BackspoolException;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** Answers ListOffsets requests, as a broker without tiered storage does. */
public final class ListOffsetsHandler {
    private static final long NO_TIMESTAMP = -1;

    /** The negative timestamps that have a meaning, and the version that gave it to each. */
    private static final Map<Long, Integer> FIRST_VERSIONS = Map.of(
            LATEST_TIMESTAMP, 1,
            EARLIEST_TIMESTAMP, 1,
            MAX_TIMESTAMP, 7,
            EARLIEST_LOCAL_TIMESTAMP, 8,
            LATEST_TIERED_TIMESTAMP, 9,
            EARLIEST_PENDING_UPLOAD_TIMESTAMP, 11);

    private final ServedArchive archive;
    private final Executor searchers;
    private final ReadFailures failures;

    /** Searches by time run on the searchers, since a filter can make them long. */
    public ListOffsetsHandler(ServedArchive archive, Executor searchers, ThrottledWarnings warnings) {
        this.archive = archive;
        this.searchers = searchers;
        this.failures = new ReadFailures(warnings);
    }

    public Api api() {
        return new Api(ApiKeys.LIST_OFFSETS, 1, 11, this::handle);
    }

    private CompletableFuture<ListOffsetsResponseData> handle(Request request) {
        ListOffsetsRequestData body = (ListOffsetsRequestData) request.body();
        boolean searches = body.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .anyMatch(asked -> asked.timestamp() >= 0 || asked.timestamp() == MAX_TIMESTAMP);
        CompletableFuture<ListOffsetsResponseData> answer = new CompletableFuture<>();
        return answer.completeAsync(() -> list(body, request.version(), answer), searches ? searchers : Runnable::run);
    }

    private ListOffsetsResponseData list(ListOffsetsRequestData request, short version, Future<?> answer) {
        Isolation isolation = FetchHandler.isolation(request.isolationLevel());
        Set<TopicPartition> repeated = repeated(request);
        ListOffsetsResponseData response = new ListOffsetsResponseData();
        for (ListOffsetsTopic topic : request.topics()) {
            ListOffsetsTopicResponse listed = new ListOffsetsTopicResponse().setName(topic.name());
            response.topics().add(listed);
            for (ListOffsetsPartition asked : topic.partitions()) {
                if (answer.isCancelled()) {
                    return response;
                }
                TopicPartition name = new TopicPartition(topic.name(), asked.partitionIndex());
                long timestamp = asked.timestamp();
                ListOffsetsPartitionResponse found;
                if (repeated.contains(name)) {
                    found = failed(Errors.INVALID_REQUEST);
                } else if (timestamp < 0 && version < FIRST_VERSIONS.getOrDefault(timestamp, Integer.MAX_VALUE)) {
                    found = failed(Errors.UNSUPPORTED_VERSION);
                } else {
                    found = lookUp(name, timestamp, isolation);
                }
                listed.partitions().add(found.setPartitionIndex(name.partition()));
            }
        }
        return response;
    }

    private static Set<TopicPartition> repeated(ListOffsetsRequestData request) {
        Set<TopicPartition> seen = new HashSet<>();
        Set<TopicPartition> repeated = new HashSet<>();
        for (ListOffsetsTopic topic : request.topics()) {
            for (ListOffsetsPartition asked : topic.partitions()) {
                TopicPartition name = new TopicPartition(topic.name(), asked.partitionIndex());
                if (!seen.add(name)) {
                    repeated.add(name);
                }
            }
        }
        return repeated;
    }

    private ListOffsetsPartitionResponse lookUp(TopicPartition name, long timestamp, Isolation isolation) {
        try {
            Optional<ServedPartition> partition = archive.partition(name.topic(), name.partition());
            if (partition.isEmpty()) {
                return failed(Errors.UNKNOWN_TOPIC_OR_PARTITION);
            }
            ListOffsetsPartitionResponse response = new ListOffsetsPartitionResponse();
            find(partition.get(), timestamp, isolation)
                    .ifPresent(found -> response.setOffset(found.offset()).setTimestamp(found.timestamp()));
            return response;
        } catch (IOException | UncheckedIOException | BackspoolException e) {
            return failed(failures.unreadable(name, e));
        } catch (OutOfMemoryError e) {
            return failed(failures.outOfMemory("a search by time in " + name));
        }
    }

    private static Optional<TimedOffset> find(ServedPartition partition, long timestamp, Isolation isolation)
            throws IOException {
        if (timestamp >= 0) {
            return partition.firstAtOrAfter(timestamp, isolation);
        }
        if (timestamp == MAX_TIMESTAMP) {
            return partition.highestTimestamp(isolation);
        }
        if (timestamp == LATEST_TIMESTAMP) {
            return Optional.of(new TimedOffset(partition.offsets().end(isolation), NO_TIMESTAMP));
        }
        if (timestamp == EARLIEST_TIMESTAMP || timestamp == EARLIEST_LOCAL_TIMESTAMP) {
            return Optional.of(new TimedOffset(partition.offsets().start(), NO_TIMESTAMP));
        }
        // Nothing is tiered, or waits to be.
        return Optional.empty();
    }

    private static ListOffsetsPartitionResponse failed(Errors error) {
        return new ListOffsetsPartitionResponse().setErrorCode(error.code());
    }
}
