package io.backspool.gateway.internal.groups;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One member of a {@link Group}: its session, its assignment, and the request that it waits for an answer to. */
final class Member {
    static final byte[] NO_BYTES = {};

    final String id;
    MemberProfile profile;
    byte[] assignment = NO_BYTES;
    /** Whether it has yet to be part of a generation, and so cannot own partitions. */
    boolean isNew = true;
    /** Whether it has asked for its assignment in this generation. */
    boolean hasSynced;

    private final Executor replies;
    private long lastHeard;
    private @Nullable CompletableFuture<JoinGroupResponseData> join;
    private @Nullable CompletableFuture<SyncGroupResponseData> sync;

    Member(String id, MemberProfile profile, Executor replies, long now) {
        this.id = id;
        this.profile = profile;
        this.replies = replies;
        this.lastHeard = now;
    }

    static JoinGroupResponseData joinError(Errors error, String memberId) {
        return new JoinGroupResponseData().setErrorCode(error.code()).setMemberId(memberId);
    }

    static SyncGroupResponseData syncError(Errors error) {
        return new SyncGroupResponseData().setErrorCode(error.code());
    }

    void heard(long now) {
        lastHeard = now;
    }

    /** A member sends no heartbeats while it waits for an answer, so its session cannot end then. */
    boolean hasTimedOut(long now) {
        int sessionMs = Math.min(profile.sessionTimeoutMs(), GroupLimits.MAX_SESSION_MS);
        return join == null && sync == null && now - lastHeard >= sessionMs;
    }

    boolean isJoining() {
        return join != null;
    }

    CompletableFuture<JoinGroupResponseData> awaitJoin(long now) {
        fail(Errors.REBALANCE_IN_PROGRESS, now);
        join = new CompletableFuture<>();
        return join;
    }

    CompletableFuture<SyncGroupResponseData> awaitSync(long now) {
        fail(Errors.REBALANCE_IN_PROGRESS, now);
        sync = new CompletableFuture<>();
        return sync;
    }

    /** Answers its JoinGroup request, if one waits. */
    void answer(JoinGroupResponseData response, long now) {
        CompletableFuture<JoinGroupResponseData> waiting = join;
        if (waiting != null) {
            join = null;
            lastHeard = now;
            replies.execute(() -> waiting.complete(response));
        }
    }

    /** Answers its SyncGroup request, if one waits. */
    void answer(SyncGroupResponseData response, long now) {
        CompletableFuture<SyncGroupResponseData> waiting = sync;
        if (waiting != null) {
            sync = null;
            lastHeard = now;
            replies.execute(() -> waiting.complete(response));
        }
    }

    /** Answers whichever request waits with an error. */
    void fail(Errors error, long now) {
        answer(joinError(error, id), now);
        answer(syncError(error), now);
    }

    /** Forgets a waiting request if its connection has closed, and says whether it had. The session runs from now. */
    boolean dropCancelledRequest(long now) {
        if ((join != null && join.isCancelled()) || (sync != null && sync.isCancelled())) {
            join = null;
            sync = null;
            lastHeard = now;
            return true;
        }
        return false;
    }
}
