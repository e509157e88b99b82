package io.backspool.internal.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.config.SnapshotTopic;
import io.backspool.internal.log.DecodingCursor;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.NoteMerger;
import io.backspool.internal.log.OffsetSet;
import io.backspool.internal.log.RecoveryPoint;
import io.backspool.internal.log.SourceFile;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.log.UploadState;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One generation of a store, as an upload sees it at one moment.
 *
 * @param listedEnd the offset after the last that may be uploaded, if no write is torn
 * @param readBelow the offset up to which the sink has read the topic
 * @param stretchStart the offset since which this store has had the partition
 * @param closed whether it has a successor, and so has all its records and notes
 * @param state how far it had been uploaded
 * @param tornOffset where a read has met a torn write, or {@link Long#MAX_VALUE}
 */
record LocalGeneration(
        GenerationDirectory directory,
        LogSnapshot log,
        long listedEnd,
        @Nullable TopicIdLabel label,
        long readBelow,
        long stretchStart,
        boolean closed,
        UploadState state,
        long tornOffset) {

    /** A partition's generations, oldest first. They are listed before any is read, so a closed one is seen whole. */
    static List<LocalGeneration> allOf(
            StoreDirectory store, TopicPartition partition, String url, UploadSession session) throws IOException {
        List<GenerationDirectory> directories = store.generations(partition);
        List<LocalGeneration> all = new ArrayList<>();
        for (GenerationDirectory directory : directories) {
            UploadState state = UploadState.read(directory, url);
            LogSnapshot log = new LogReader(directory, session.bucketContext().cache()).snapshot();
            // A record of a topic comes again after a crash, but a snapshot does not.
            long end = isSnapshots(partition) ? log.state().point().lastOffset() + 1 : log.endOffset();
            all.add(new LocalGeneration(
                    directory,
                    log,
                    end,
                    TopicIdLabel.readConfirmed(directory).orElse(null),
                    log.source().nextOffset(end - 1),
                    SourceFile.stretchStart(directory),
                    all.size() < directories.size() - 1,
                    state,
                    session.tornOffset(directory)));
        }
        return all;
    }

    static boolean isSnapshots(TopicPartition partition) {
        return partition.topic().equals(SnapshotTopic.NAME);
    }

    int number() {
        return directory.generation();
    }

    /** The offset after the last that may be uploaded. */
    long endOffset() {
        return Math.min(listedEnd, tornOffset);
    }

    /** The offset up to which it tells of the topic. */
    long nextOffset() {
        return Math.min(readBelow, tornOffset);
    }

    /** Whether it has never had a record, here or in a bucket. */
    boolean isEmpty() {
        return endOffset() == 0;
    }

    Optional<String> topicId() {
        return Optional.ofNullable(label).map(TopicIdLabel::id);
    }

    RecoveryPoint point() {
        return log.state().point();
    }

    long markOffset() {
        return point().markOffset();
    }

    /** The last offset that is known to be of this life of the topic. */
    long trustedOffset() {
        return label == null ? markOffset() : Math.min(markOffset(), label.confirmedOffset());
    }

    /** The offsets that it answers for. A repair may have taken its last segment. */
    OffsetSet held() {
        List<Segment> segments = log.segments();
        long end = segments.isEmpty() ? 0 : segments.get(segments.size() - 1).lastOffset() + 1;
        return log.heldOffsets().retain(0, Math.min(end, endOffset()));
    }

    List<Note> notes() {
        return log.state().notes().stream()
                .filter(note -> !NoteMerger.isProvisional(note))
                .toList();
    }

    /** A number, never 0, that changes with anything that a catalog or its upload state records of it. */
    long digest() {
        boolean durable = point().lastOffset() + 1 >= listedEnd;
        String facts = Arrays.asList(
                        listedEnd, durable, point().mark(), point().transformed(), label, readBelow, closed, notes())
                .toString();
        return RecordFingerprint.of(0, 0, null, facts.getBytes(UTF_8), List.of())
                        .hash()
                | 1;
    }

    /** Whether it has changed since its last upload. */
    boolean isPending() {
        return state.digest() != digest();
    }

    /** A cursor that fails if retention takes records first, so that the next attempt sees that they are missing. */
    DecodingCursor cursor(ReadContext context, long from, long to) {
        return log.cursor(context, ReadBounds.offsets(from, to), change -> {
            if (!change.expired().isEmpty()) {
                throw new StaleViewException("Retention has overtaken the upload of " + directory + ".");
            }
        });
    }
}
