package io.backspool.gateway.internal.groups;

import io.backspool.gateway.internal.protocol.Request;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.protocol.types.SchemaException;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Member} said of itself in its latest JoinGroup request.
 *
 * @param instanceId a static member's {@code group.instance.id}
 * @param protocols the metadata for each protocol, most preferred first. A consumer's protocols are its assignors.
 */
record MemberProfile(
        @Nullable String instanceId,
        String clientId,
        String clientHost,
        int sessionTimeoutMs,
        int rebalanceTimeoutMs,
        String protocolType,
        Map<String, byte[]> protocols) {
    private static final int MAX_CLIENT_ID = 255;
    private static final int MEMBER_BYTES = 768;
    private static final int PROTOCOL_BYTES = 128;

    static MemberProfile of(Request request, JoinGroupRequestData join) {
        Map<String, byte[]> protocols = new LinkedHashMap<>();
        join.protocols().forEach(protocol -> protocols.putIfAbsent(protocol.name(), protocol.metadata()));
        return new MemberProfile(
                join.groupInstanceId(),
                shortened(request.clientId()),
                request.clientHost(),
                join.sessionTimeoutMs(),
                join.rebalanceTimeoutMs() > 0 ? join.rebalanceTimeoutMs() : join.sessionTimeoutMs(),
                join.protocolType(),
                protocols);
    }

    /** Assignors sort members by ID, and Kafka's tools show it, so it starts with a name as on a broker. */
    String newMemberId() {
        return (instanceId == null ? clientId : shortened(instanceId)) + "-" + UUID.randomUUID();
    }

    boolean hasOverlongName() {
        return protocolType.length() > GroupLimits.MAX_TEXT
                || (instanceId != null && instanceId.length() > GroupLimits.MAX_TEXT)
                || protocols.keySet().stream().anyMatch(name -> name.length() > GroupLimits.MAX_TEXT);
    }

    byte[] metadata(String protocol) {
        return protocols.getOrDefault(protocol, Member.NO_BYTES);
    }

    boolean hasSameProtocols(MemberProfile other) {
        return List.copyOf(protocols.keySet()).equals(List.copyOf(other.protocols.keySet()))
                && protocols.keySet().stream().allMatch(name -> Arrays.equals(metadata(name), other.metadata(name)));
    }

    /**
     * Whether a consumer that restarts with another profile can go on with this one's assignment. It cannot if its
     * topics have changed, or if it was to give up partitions and join again, as a cooperative rebalance requires:
     * those partitions would stay unread. Metadata of any other kind is taken on trust, as a broker takes all.
     */
    boolean canPassAssignmentTo(MemberProfile next, String protocol, byte[] assignment) {
        if (!protocolType.equals(ConsumerProtocol.PROTOCOL_TYPE)) {
            return true;
        }
        try {
            Subscription before = ConsumerProtocol.deserializeSubscription(ByteBuffer.wrap(metadata(protocol)));
            Subscription after = ConsumerProtocol.deserializeSubscription(ByteBuffer.wrap(next.metadata(protocol)));
            Set<TopicPartition> toRevoke = new HashSet<>(before.ownedPartitions());
            if (assignment.length > 0) {
                ConsumerProtocol.deserializeAssignment(ByteBuffer.wrap(assignment))
                        .partitions()
                        .forEach(toRevoke::remove);
            }
            return toRevoke.isEmpty() && new HashSet<>(before.topics()).equals(new HashSet<>(after.topics()));
        } catch (SchemaException unreadable) {
            return true;
        }
    }

    /** The heap that a member with this profile takes, with its ID and without its assignment. */
    long bytes() {
        long names = clientId.length() + protocolType.length() + (instanceId == null ? 0L : instanceId.length());
        long bytes = MEMBER_BYTES + 4 * names;
        for (Map.Entry<String, byte[]> protocol : protocols.entrySet()) {
            bytes += PROTOCOL_BYTES + 2L * protocol.getKey().length() + protocol.getValue().length;
        }
        return bytes;
    }

    private static String shortened(String name) {
        return name.codePointCount(0, name.length()) <= MAX_CLIENT_ID
                ? name
                : name.substring(0, name.offsetByCodePoints(0, MAX_CLIENT_ID));
    }
}
