package io.backspool.internal.cleaner;

import io.backspool.internal.segment.Segment;
import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.SegmentInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The deletions and rewrites that a retention policy requests. None is carried out unless all are valid. */
final class RetentionPlan implements RetentionPolicy.Plan {
    private static final int MAX_MEMO_LENGTH = 8192;

    /** Segments to rewrite, in order, and the records to keep. */
    record Rewrite(List<Segment> segments, RetentionPolicy.RecordFilter keep) {}

    /** A valid plan, in the order in which it is carried out. */
    record Steps(
            List<Rewrite> rewrites,
            List<Segment> deletions,
            boolean sealsActive,
            Optional<String> memo,
            boolean passesAgain) {}

    private final List<SegmentInfo> sealed;
    private final Set<SegmentInfo> unclaimed = Collections.newSetFromMap(new IdentityHashMap<>());
    private final List<Rewrite> rewrites = new ArrayList<>();
    private List<Segment> deletions = List.of();
    private boolean sealsActive;
    private boolean passesAgain;
    private @Nullable String memo;
    private @Nullable IllegalArgumentException invalid;

    RetentionPlan(List<SegmentInfo> sealed) {
        this.sealed = sealed;
        unclaimed.addAll(sealed);
    }

    @Override
    public void sealActive() {
        sealsActive = true;
    }

    @Override
    public void deleteOldest(int count) {
        require(
                count >= 0 && count <= sealed.size(),
                "it asks to delete " + count + " of " + sealed.size() + " sealed segments");
        if (count > 0) {
            deletions = claim(sealed.subList(0, count));
        }
    }

    @Override
    public void rewrite(List<SegmentInfo> segments, RetentionPolicy.RecordFilter keep) {
        require(segments != null && keep != null, "it passes null to rewrite");
        if (!segments.isEmpty()) {
            rewrites.add(new Rewrite(claim(segments), keep));
        }
    }

    private List<Segment> claim(List<SegmentInfo> segments) {
        List<Segment> claimed = new ArrayList<>();
        for (SegmentInfo segment : segments) {
            require(
                    unclaimed.remove(segment),
                    "it names " + segment + " twice, or that is not one of the sealed segments");
            claimed.add(((RetentionInput.PolicySegment) segment).segment);
        }
        claimed.sort(Comparator.comparingLong(Segment::baseOffset));
        return claimed;
    }

    @Override
    public void remember(String text) {
        require(
                text != null && text.length() <= MAX_MEMO_LENGTH,
                "its memo is null, or longer than " + MAX_MEMO_LENGTH + " characters");
        memo = text;
    }

    @Override
    public void passAgain() {
        passesAgain = true;
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            invalid = new IllegalArgumentException(otherwise);
            throw invalid;
        }
    }

    /** What the policy has asked for. Throws the plan's mistake again, in case the policy has caught it. */
    Steps validated() {
        if (invalid != null) {
            throw invalid;
        }
        return new Steps(rewrites, deletions, sealsActive, Optional.ofNullable(memo), passesAgain);
    }
}
