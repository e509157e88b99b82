package io.backspool.gateway.internal.groups;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A {@link Group}'s members, oldest first, by member ID and by instance ID. They always have a protocol in common. */
final class Members {
    private final Map<String, Member> byId = new LinkedHashMap<>();
    private final Map<String, Member> byInstance = new HashMap<>();

    Collection<Member> all() {
        return byId.values();
    }

    void add(Member member) {
        byId.put(member.id, member);
        String instanceId = member.profile.instanceId();
        if (instanceId != null) {
            byInstance.put(instanceId, member);
        }
    }

    void remove(Member member) {
        byId.remove(member.id);
        byInstance.remove(member.profile.instanceId());
    }

    /** The member that has the instance ID if one is given, and else the one that has the member ID. */
    @Nullable
    Member find(String memberId, @Nullable String instanceId) {
        return instanceId == null ? byId.get(memberId) : byInstance.get(instanceId);
    }

    /** Why a request may not speak for the member that {@link #find} gave, or {@code NONE}. */
    static Errors identify(@Nullable Member found, String memberId) {
        if (found == null) {
            return Errors.UNKNOWN_MEMBER_ID;
        }
        return found.id.equals(memberId) ? Errors.NONE : Errors.FENCED_INSTANCE_ID;
    }

    /** Those of a profile's protocols that all members support, other than the one that it would replace. */
    Set<String> commonProtocols(MemberProfile profile, @Nullable Member replaced) {
        Set<String> common = new LinkedHashSet<>(profile.protocols().keySet());
        for (Member member : all()) {
            if (!member.equals(replaced)) {
                common.retainAll(member.profile.protocols().keySet());
            }
        }
        return common;
    }

    /** The common protocol that most members prefer. The oldest member's order breaks a tie. */
    String electProtocol() {
        Set<String> common = commonProtocols(all().iterator().next().profile, null);
        Map<String, Integer> votes = new HashMap<>();
        for (Member member : all()) {
            member.profile.protocols().keySet().stream()
                    .filter(common::contains)
                    .findFirst()
                    .ifPresent(choice -> votes.merge(choice, 1, Integer::sum));
        }
        return Collections.max(common, Comparator.comparing(name -> votes.getOrDefault(name, 0)));
    }

    /** The longest that any member may take to join again, or to ask for its assignment. */
    int rebalanceTimeoutMs() {
        return all().stream()
                .mapToInt(member -> member.profile.rebalanceTimeoutMs())
                .max()
                .orElse(0);
    }
}
