package io.backspool.connect.internal;

import io.backspool.internal.ingest.OffsetRange;
import io.backspool.internal.ingest.StoreBackedPartition;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Labels one partition's generations with their topic's ID, and notices when that changes.
 *
 * <p>A record does not say which topic it is from, and a lookup tells the ID at some moment between its question and its
 * answer. So an answer vouches for the records that were archived before the question. An empty generation takes the
 * ID at once. One that has records takes it when a check has passed between two lookups that gave the same ID.
 */
final class TopicIdTracker implements SourceIdentity {
    /** How often in a row an earlier generation's ID is put down to a broker whose metadata lags. */
    static final int MAX_STALE_ANSWERS = 12;

    private static final Logger LOG = LoggerFactory.getLogger(TopicIdTracker.class);

    /** What the partition must do after an answer. */
    enum Verdict {
        NOTHING,
        /** Check the mark. */
        CHECK,
        /** Fetch the first record twice, since the consumer may have had it before the answer. */
        REFETCH,
        /** Read the topic from its start, into the generation that has been started for it. */
        RESTART,
        /** Start a generation, and call {@link #label}. */
        RECREATED
    }

    /** Where the partition stood when a lookup began. */
    private record Question(long lastOffset, boolean checked) {}

    private final TopicPartition name;
    private final StoreBackedPartition archive;
    private final TopicIdLookups lookups;

    /** The generation's ID if it is labelled, and otherwise the last answer. */
    private @Nullable String id;

    private boolean labelled;
    private long confirmed = -1;
    private long savedConfirmed = -1;
    private @Nullable Question asked;
    private int staleAnswers;

    /** Whether a check has begun since the ID was first seen, whether it has passed, and whether a record agreed. */
    private boolean checking;

    private boolean checked;
    private boolean agreed;

    TopicIdTracker(TopicPartition name, StoreBackedPartition archive, TopicIdLookups lookups) throws IOException {
        this.name = name;
        this.archive = archive;
        this.lookups = lookups;
        archive.topicId().ifPresent(label -> {
            id = label.id();
            labelled = true;
            confirmed = Math.min(label.confirmedOffset(), archive.lastOffset());
            savedConfirmed = label.confirmedOffset();
        });
        lookups.requestNow();
    }

    /** Says that a lookup begins. */
    void ask() {
        asked = new Question(archive.lastOffset(), checked);
    }

    /** Takes that lookup's answer, which is null if the cluster has no such topic just now. */
    Verdict answer(@Nullable String seen) throws IOException {
        Question question = asked;
        asked = null;
        if (question == null || seen == null) {
            return Verdict.NOTHING;
        }
        if (seen.equals(id)) {
            return confirm(seen, question);
        }
        if (archive.earlierGenerationHas(seen) && ++staleAnswers <= MAX_STALE_ANSWERS) {
            return Verdict.NOTHING;
        }
        if (labelled || confirmed >= 0) {
            return Verdict.RECREATED;
        }
        if (archive.lastOffset() < 0) {
            if (archive.generation() > 0) {
                archive.noteUnknownStart();
            } else if (archive.generationOf(seen) > 0) {
                // This store lacks the partition's earlier lives, and their numbers must not stand for two lives.
                archive.startGeneration(seen);
                label(seen);
                return Verdict.RESTART;
            }
            label(seen);
            return Verdict.REFETCH;
        }
        if (id != null) {
            // The topic was recreated while the first records came, and they may be from either.
            archive.note(List.of(new OffsetRange(0, archive.lastOffset()).as(Note.Kind.UNVERIFIED_JOIN)));
        }
        forget();
        id = seen;
        confirmed = question.lastOffset();
        return Verdict.CHECK;
    }

    private Verdict confirm(String seen, Question question) throws IOException {
        staleAnswers = 0;
        confirmed = Math.max(confirmed, question.lastOffset());
        if (!labelled && question.checked()) {
            save(seen);
            if (!agreed) {
                LOG.warn(
                        "{} is taken to be of the topic with ID {}, but that has no record left to prove it.",
                        name,
                        seen);
            }
        }
        return labelled || checked ? Verdict.NOTHING : Verdict.CHECK;
    }

    /** Gives the generation an ID that vouches for none of its records yet. */
    void label(String topicId) throws IOException {
        forget();
        id = topicId;
        save(topicId);
    }

    private void save(String topicId) throws IOException {
        archive.label(topicId, confirmed);
        labelled = true;
        savedConfirmed = confirmed;
        LOG.info("{} has the topic ID {} in generation {}", name, topicId, archive.generation());
    }

    private void forget() {
        id = null;
        labelled = false;
        confirmed = -1;
        asked = null;
        staleAnswers = 0;
        checking = false;
        checked = false;
    }

    /** Saves what has been confirmed, and asks to have the rest confirmed. The partition must be synced. */
    void synced() throws IOException {
        if (labelled && id != null && confirmed != savedConfirmed) {
            archive.saveConfirmed(id, confirmed);
            savedConfirmed = confirmed;
        }
        if (confirmed < archive.lastOffset()) {
            lookups.requestSoon();
        }
    }

    @Override
    public boolean beginsTopic() throws IOException {
        return labelled && id != null && !archive.earlierGenerationHas(id);
    }

    @Override
    public long confirmedOffset() {
        return id == null ? Long.MAX_VALUE : confirmed;
    }

    @Override
    public void checkStarted() {
        checking = id != null;
    }

    @Override
    public void checkPassed(boolean anyAgreed) {
        if (checking && !checked && !labelled) {
            checked = true;
            agreed = anyAgreed;
            lookups.requestSoon();
        }
    }

    /** A comparison would take a recreated topic whose first records are the old ones for a truncated one. */
    @Override
    public void comparisonStarted() {
        checking = false;
        checked = false;
        asked = null;
        lookups.requestNow();
    }

    /**
     * A truncated topic keeps its ID. If it was recreated after all, while no lookup got through, the next answer
     * starts another generation, which has the records that this one has left out.
     */
    @Override
    public void generationStarted(boolean truncated) throws IOException {
        if (truncated && labelled && id != null) {
            label(id);
        } else {
            forget();
        }
        lookups.requestSoon();
    }
}
