package io.backspool.gateway.internal.groups;

import io.backspool.gateway.internal.groups.CommittedOffsets.Commit;
import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedPartition;
import io.backspool.model.BackspoolException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Answers OffsetCommit and OffsetFetch.
 *
 * <p>A partition that is asked for by name, and has no commit, is answered with its start offset. A broker's "none"
 * would send a consumer to {@code auto.offset.reset}, by default the end, where an archive has nothing to read.
 */
final class OffsetHandlers {
    private static final int FIRST_BATCHED_FETCH = 8;

    /**
     * Where a group stands in a partition that is not served. A consumer may be assigned one that is yet to be
     * archived, and asks only once. It then commits this along with its other positions, which succeeds and changes
     * nothing.
     */
    private static final Commit UNSERVED = new Commit(0, "");

    private final GroupTable groups;
    private final ServedArchive archive;
    private final ThrottledWarnings warnings;

    OffsetHandlers(GroupTable groups, ServedArchive archive, ThrottledWarnings warnings) {
        this.groups = groups;
        this.archive = archive;
        this.warnings = warnings;
    }

    OffsetCommitResponseData commit(OffsetCommitRequestData request) {
        Map<TopicPartition, Commit> valid = new LinkedHashMap<>();
        Map<TopicPartition, Errors> refused = new HashMap<>();
        for (OffsetCommitRequestTopic topic : request.topics()) {
            for (OffsetCommitRequestPartition each : topic.partitions()) {
                TopicPartition partition = new TopicPartition(topic.name(), each.partitionIndex());
                Commit commit =
                        new Commit(each.committedOffset(), Objects.requireNonNullElse(each.committedMetadata(), ""));
                Errors error = check(partition, commit);
                if (error == Errors.NONE) {
                    valid.put(partition, commit);
                } else if (error != Errors.UNKNOWN_TOPIC_OR_PARTITION || !commit.equals(UNSERVED)) {
                    refused.put(partition, error);
                }
            }
        }
        valid.keySet().removeAll(refused.keySet());
        refused.putAll(groups.commit(request, valid));

        OffsetCommitResponseData response = new OffsetCommitResponseData();
        for (OffsetCommitRequestTopic topic : request.topics()) {
            OffsetCommitResponseTopic answer = new OffsetCommitResponseTopic().setName(topic.name());
            for (OffsetCommitRequestPartition each : topic.partitions()) {
                Errors error =
                        refused.getOrDefault(new TopicPartition(topic.name(), each.partitionIndex()), Errors.NONE);
                answer.partitions()
                        .add(new OffsetCommitResponsePartition()
                                .setPartitionIndex(each.partitionIndex())
                                .setErrorCode(error.code()));
            }
            response.topics().add(answer);
        }
        return response;
    }

    private Errors check(TopicPartition partition, Commit commit) {
        try {
            if (archive.partition(partition.topic(), partition.partition()).isEmpty()) {
                return Errors.UNKNOWN_TOPIC_OR_PARTITION;
            }
        } catch (IOException | UncheckedIOException | BackspoolException e) {
            return unreadable(e);
        }
        return commit.metadata().length() > GroupLimits.MAX_TEXT ? Errors.OFFSET_METADATA_TOO_LARGE : Errors.NONE;
    }

    /** What is asked for twice is answered once, so that a small request cannot make a vast response. */
    OffsetFetchResponseData fetch(OffsetFetchRequestData request, int version) {
        if (version < FIRST_BATCHED_FETCH) {
            return fetchUnbatched(request);
        }
        OffsetFetchResponseData response = new OffsetFetchResponseData();
        Set<String> answered = new HashSet<>();
        for (OffsetFetchRequestGroup group : request.groups()) {
            if (answered.add(group.groupId())) {
                response.groups()
                        .add(new OffsetFetchResponseGroup()
                                .setGroupId(group.groupId())
                                .setTopics(offsets(group.groupId(), group.topics())));
            }
        }
        return response;
    }

    private OffsetFetchResponseData fetchUnbatched(OffsetFetchRequestData request) {
        List<OffsetFetchRequestTopics> asked = request.topics() == null
                ? null
                : request.topics().stream()
                        .map(topic -> new OffsetFetchRequestTopics()
                                .setName(topic.name())
                                .setPartitionIndexes(topic.partitionIndexes()))
                        .toList();
        OffsetFetchResponseData response = new OffsetFetchResponseData();
        for (OffsetFetchResponseTopics topic : offsets(request.groupId(), asked)) {
            List<OffsetFetchResponsePartition> partitions = topic.partitions().stream()
                    .map(each -> new OffsetFetchResponsePartition()
                            .setPartitionIndex(each.partitionIndex())
                            .setCommittedOffset(each.committedOffset())
                            .setMetadata(each.metadata())
                            .setErrorCode(each.errorCode()))
                    .toList();
            response.topics()
                    .add(new OffsetFetchResponseTopic().setName(topic.name()).setPartitions(partitions));
        }
        return response;
    }

    /** A request that names no topics, as tools send, gets the real commits only. */
    private List<OffsetFetchResponseTopics> offsets(String groupId, @Nullable List<OffsetFetchRequestTopics> topics) {
        Set<TopicPartition> asked = topics == null ? null : partitions(topics);
        Map<TopicPartition, Commit> commits = groups.committed(groupId, asked);
        Map<String, OffsetFetchResponseTopics> answers = new LinkedHashMap<>();
        for (TopicPartition partition : asked == null ? commits.keySet() : asked) {
            answers.computeIfAbsent(partition.topic(), name -> new OffsetFetchResponseTopics().setName(name))
                    .partitions()
                    .add(position(partition, commits.get(partition)));
        }
        return new ArrayList<>(answers.values());
    }

    private static Set<TopicPartition> partitions(List<OffsetFetchRequestTopics> topics) {
        Set<TopicPartition> partitions = new LinkedHashSet<>();
        for (OffsetFetchRequestTopics topic : topics) {
            topic.partitionIndexes().forEach(index -> partitions.add(new TopicPartition(topic.name(), index)));
        }
        return partitions;
    }

    private OffsetFetchResponsePartitions position(TopicPartition partition, @Nullable Commit commit) {
        OffsetFetchResponsePartitions answer =
                new OffsetFetchResponsePartitions().setPartitionIndex(partition.partition());
        if (commit != null) {
            // One that retention has passed is not moved up: the consumer is to learn that it has missed records.
            return answer.setCommittedOffset(commit.offset()).setMetadata(commit.metadata());
        }
        try {
            Optional<ServedPartition> served = archive.partition(partition.topic(), partition.partition());
            return answer.setCommittedOffset(
                    served.isPresent() ? served.get().offsets().start() : UNSERVED.offset());
        } catch (IOException | UncheckedIOException | BackspoolException e) {
            return answer.setCommittedOffset(-1).setErrorCode(unreadable(e).code());
        }
    }

    private Errors unreadable(Exception cause) {
        warnings.warn(
                "group-offsets", "A request for a group's offsets failed, since the archive cannot be read: " + cause);
        return Errors.UNKNOWN_SERVER_ERROR;
    }
}
