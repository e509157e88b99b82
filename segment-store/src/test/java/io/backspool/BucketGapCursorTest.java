package io.backspool;

import static io.backspool.model.Note.Kind.GAP;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.upload.Uploader.Purpose;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cursor that has passed a bucket's gap, which a returning worker then fills. */
class BucketGapCursorTest extends BucketFixture {
    private static final String GAINED = "has gained offsets 10 to 19";

    private UploadingWorker returning;

    @BeforeEach
    void archiveMoreThanIsUploaded() throws IOException {
        returning = worker("returning").archive(0, 0, 5);
        returning.upload();
        returning.archive(0, 5, 20);
    }

    /** A worker that skips the offsets, and loses the partition before a check. */
    private UploadingWorker overtaken() throws IOException {
        UploadingWorker overtaken = worker("overtaken").join().archive(0, 5, 10);
        overtaken.appendUnverified(0, 20, 25);
        overtaken.upload();
        return overtaken;
    }

    private UploadingWorker noteTheGap() throws IOException {
        UploadingWorker next = worker("next").join();
        next.note(GAP, 10, 19);
        next.archive(0, 25, 30).upload();
        return next;
    }

    private Query resumed() {
        return Query.allTopics().cursor(dir.resolve("cursor"));
    }

    private List<ArchivedRecord> resume(Query query, Path... stores) throws IOException {
        warnings.clear();
        try (Archive archive = open(stores);
                Replay replay = archive.replay(query)) {
            List<ArchivedRecord> records = replay.stream().toList();
            replay.commit();
            return records;
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void uncheckedJumpOfANamedWorkerDoesNotPassForTheRecords(boolean joinsAgain) throws IOException {
        UploadingWorker jumped = overtaken();
        noteTheGap();
        resume(resumed(), jumped.store, bucket.path());
        returning.upload();
        if (joinsAgain) {
            jumped.join();
        }

        resume(resumed(), jumped.store, bucket.path());

        assertThat(warnings).singleElement().asString().contains(GAINED);
    }

    @Test
    void recordsComeOverSeveralRunsBesideAnUncheckedJump() throws IOException {
        Path[] all = {returning.store, overtaken().store, bucket.path()};
        noteTheGap();
        resume(resumed(), all[1], all[2]);
        returning.upload();

        assertThat(resume(resumed().limit(3), all)).isEqualTo(records(0, 10, 13));
        assertThat(resume(resumed(), all)).isEqualTo(records(0, 13, 20));
        assertThat(warnings).isEmpty();
    }

    @Test
    void recordsOfAStoreWithUncheckedHolesComeOverSeveralRuns() throws IOException {
        overtaken();
        noteTheGap();
        resume(resumed(), bucket.path());
        UploadingWorker transactional = worker("transactional").archive(0, 0, 10);
        transactional.appendUnverified(0, 10, 14);
        transactional.appendUnverified(0, 15, 20);
        transactional.upload();

        assertThat(resume(resumed().limit(4), transactional.store, bucket.path()))
                .isEqualTo(records(0, 10, 14));
        assertThat(resume(resumed(), transactional.store, bucket.path())).isEqualTo(records(0, 15, 20));
        resume(resumed(), transactional.store, bucket.path());
        assertThat(warnings).isEmpty();
    }

    @Test
    void storeWithEveryOtherRecordGivesThemAllOverSeveralRunsWithOneWarningEach() throws IOException {
        returning.upload();
        UploadingWorker next = worker("next").join();
        next.note(GAP, 20, 99);
        next.archive(0, 100, 110).upload();
        resume(resumed(), bucket.path());
        returning.archive(0, 20, 100).upload();
        UploadingWorker sparse = worker("sparse", "remote.url", "");
        for (int offset = 20; offset <= 100; offset += 2) {
            sparse.appendUnverified(0, offset, offset + 1);
        }

        assertThat(resume(resumed().limit(5), sparse.store, bucket.path())).hasSize(5);
        assertThat(warnings).singleElement().asString().contains("has gained offsets 21 to 99");
        assertThat(resume(resumed(), sparse.store, bucket.path())).hasSize(35);
    }

    @Test
    void secondBucketThatHasGainedTheRecordsTooDoesNotPassForHavingGivenThem() throws IOException {
        Bucket second = Bucket.at(dir.resolve("second").toUri().toString());
        UploadingWorker jumped = worker("jumped", "remote.url", "").archive(0, 0, 10);
        jumped.appendUnverified(0, 20, 25);
        second.sync(jumped.store);
        overtaken();
        noteTheGap();
        resume(resumed(), bucket.path(), second.path());
        returning.upload();
        second.sync(worker("whole", "remote.url", "").archive(0, 0, 25).store);

        resume(resumed(), bucket.path(), second.path());

        assertThat(warnings).singleElement().asString().contains(GAINED);
    }

    @Test
    void uncheckedJumpDoesNotExcuseWhatHasExpiredFromTheBucket() throws IOException {
        Path jumped = overtaken().store;
        resume(resumed().limit(5), jumped, bucket.path());
        returning.upload();
        Bucket.at(bucket.url, Map.of("retention.ms", "1")).expire(topic -> true, removal -> {});

        resume(resumed(), jumped, bucket.path());

        assertThat(warnings).singleElement().asString().contains("offsets 10 to 24");
    }

    @Test
    void workerThatJoinsAgainLearnsOfTheGapInItsOwnJump() throws IOException {
        UploadingWorker jumped = overtaken();
        noteTheGap();

        jumped.join();

        assertThat(summary(jumped.store, 0).notes()).containsExactly(note(GAP, 10, 19));
    }

    @Test
    void recordsComeThoughTheGapIsFilledAndItsObjectsDeletedDuringTheRun() throws IOException {
        overtaken();
        UploadingWorker next = noteTheGap();
        resume(resumed(), bucket.path());
        List<String> withGap = bucket.keys(".log").stream()
                .filter(key -> key.contains("00005."))
                .toList();

        try (Archive archive = open(returning.store, bucket.path());
                Replay replay = archive.replay(resumed())) {
            returning.upload();
            for (int offset = 30; offset < 60; offset++) {
                pass(Duration.ofMinutes(10));
                next.archive(0, offset, offset + 1).upload();
                next.upload(Purpose.SYNC);
            }
            assertThat(bucket.keys(".log")).doesNotContainAnyElementsOf(withGap);

            assertThat(replay.stream()).isEqualTo(records(0, 10, 20));
        }
    }
}
