package io.backspool;

import static io.backspool.model.Note.Kind.DOUBTFUL;
import static io.backspool.model.Note.Kind.GAP;
import static io.backspool.model.Note.Kind.UNVERIFIED_JOIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.internal.log.TopicIdLabel;
import io.backspool.internal.upload.Uploader;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several stores make one archive in a bucket. */
class BucketUploadTest extends BucketFixture {
    @Test
    void storesWithEqualRecordsInOtherBatchesGiveEachOnce() throws IOException {
        UploadingWorker one = worker("one").archive(0, 0, 500);
        UploadingWorker other =
                worker("other", "compression.type", "lz4").archive(0, 0, 333).archive(0, 333, 900);

        assertThat(one.upload().records()).isEqualTo(500);
        assertThat(other.upload().records()).isEqualTo(400);
        assertThat(one.archive(0, 500, 1_000).upload().records()).isEqualTo(100);

        assertThat(inBucket()).isEqualTo(records(0, 0, 1_000));
        assertThat(notes(0)).isEmpty();
        assertThat(verify(bucket.path())).isEmpty();
    }

    @Test
    void emptyStoreGoesOnFromTheCatalogWithNoGap() throws IOException {
        worker("lost").archive(0, 5, 100).upload();

        UploadingWorker fresh = worker("fresh").join();

        assertThat(fresh.partition.lastOffset()).isEqualTo(99);
        assertThat(fresh.partition.point().mark().offset()).isEqualTo(99);
        fresh.archive(0, 100, 150).upload();
        assertThat(inBucket()).isEqualTo(records(0, 5, 150));
        assertThat(notes(0)).isEmpty();
        assertThat(summary(fresh.store, 0).records()).isEqualTo(50);
    }

    @Test
    void storeThatIsBehindUploadsItsTailAndSkipsWhatOthersHaveArchived() throws IOException {
        UploadingWorker first = worker("first").archive(0, 0, 80);
        first.upload();
        first.archive(0, 80, 100);
        worker("second").join().archive(0, 80, 280).upload();

        first.join().archive(0, 280, 300).upload();

        assertThat(inBucket()).isEqualTo(records(0, 0, 300));
        assertThat(notes(0)).isEmpty();
        assertThat(summary(first.store, 0).records()).isEqualTo(120);
        assertThat(verify(first.store)).isEmpty();
    }

    @Test
    void returningWorkerFillsAGap() throws IOException {
        UploadingWorker away = worker("away").archive(0, 0, 120);
        away.upload();
        away.archive(0, 120, 150);
        UploadingWorker next = worker("next").join();
        next.note(GAP, 120, 199);
        next.archive(0, 200, 230).upload();
        assertThat(notes(0)).containsExactly(note(GAP, 120, 199));

        away.upload();
        next.archive(0, 230, 240).upload();

        assertThat(notes(0)).containsExactly(note(GAP, 150, 199));
        assertThat(inBucket())
                .containsExactlyElementsOf(Stream.concat(records(0, 0, 150).stream(), records(0, 200, 240).stream())
                        .toList());
    }

    @Test
    void gapIsNotNotedWhereAnotherWorkerHasUploadedRecords() throws IOException {
        UploadingWorker away = worker("away").archive(0, 0, 120);
        away.upload();
        UploadingWorker next = worker("next").join();
        away.appendUnverified(0, 120, 150);
        away.upload();

        next.note(GAP, 120, 199);
        next.archive(0, 200, 230).upload();

        assertThat(notes(0)).containsExactly(note(GAP, 150, 199));
    }

    @Test
    void holeThatNoCheckHasSettledDoesNotHideAGap() throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 10);
        worker.appendUnverified(0, 50, 60);
        worker.upload();

        worker.note(GAP, 10, 49);
        worker.verify();
        worker.upload();

        assertThat(notes(0)).containsExactly(note(GAP, 10, 49));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatLiesBetweenTwoStoresIsAGapAndAnUnverifiedJoin(boolean olderFirst) throws IOException {
        UploadingWorker older = worker("older").archive(0, 0, 50);
        UploadingWorker newer = worker("newer").archive(0, 80, 100);

        (olderFirst ? older : newer).upload();
        (olderFirst ? newer : older).upload();

        assertThat(notes(0)).containsExactly(note(GAP, 50, 79), note(UNVERIFIED_JOIN, 80, 80));
    }

    @Test
    void recordsThatCompactionHidFromAnotherWorkerAreAdded() throws IOException {
        worker("late").archive(0, 0, 10).archive(0, 40, 50).upload();

        assertThat(worker("early").archive(0, 0, 45).upload().records()).isEqualTo(30);

        assertThat(inBucket()).isEqualTo(records(0, 0, 50));
    }

    @Test
    void recordsFromAfterATruncationDoNotFillTheHolesOfThoseBefore() throws IOException {
        worker("before").archive(0, 0, 13).archive(0, 15, 25).upload();
        UploadingWorker after = worker("after").archive(0, 0, 13).archive(1, 13, 20);

        assertThat(after.upload().setAside()).singleElement().asString().contains("from offset 13 on");

        assertThat(inBucket()).hasSize(23);
    }

    @Test
    void whatWasJoinedOnUnverifiedAfterTheEndOfALifeIsDoubtful() throws IOException {
        UploadingWorker witness = worker("witness").archive(0, 0, 20);
        witness.upload();
        UploadingWorker blind = worker("blind").join();
        blind.note(UNVERIFIED_JOIN, 80, 80);
        blind.archive(1, 80, 90).upload();

        witness.partition.startGeneration(1);
        witness.archive(1, 0, 85).upload();

        assertThat(notes(0)).contains(note(DOUBTFUL, 80, 89));
    }

    @Test
    void recreatedTopicGetsOneGenerationHoweverManyWorkersNotice() throws IOException {
        UploadingWorker one = worker("one").archive(0, 0, 100);
        one.upload();
        UploadingWorker other = worker("other").join();
        one.partition.startGeneration(1);
        other.partition.startGeneration(1);

        one.archive(1, 0, 30).upload();
        other.archive(1, 0, 60).upload();

        assertThat(inGeneration(0)).isEqualTo(timestamps(0, 0, 100));
        assertThat(inGeneration(1)).isEqualTo(timestamps(1, 0, 60));
        assertThat(worker("third").join().partition.generation()).isEqualTo(1);
    }

    @Test
    void zombieFilesItsTailUnderTheOldGenerationAndThenFollowsTheNew() throws IOException {
        UploadingWorker zombie = worker("zombie").archive(0, 0, 120);
        zombie.upload();
        zombie.archive(0, 120, 140).appendUnverified(0, 140, 150);
        UploadingWorker next = worker("next").join();
        next.partition.startGeneration(1);
        next.archive(1, 0, 30).upload();

        assertThat(zombie.upload().joinPoint())
                .hasValueSatisfying(point -> assertThat(point.behind()).isFalse());

        assertThat(inGeneration(0)).isEqualTo(timestamps(0, 0, 150));
        assertThat(notes(0)).containsExactly(note(DOUBTFUL, 140, 149));
        zombie.join().archive(1, 30, 40).upload();
        assertThat(inGeneration(1)).isEqualTo(timestamps(1, 0, 40));
    }

    @Test
    void returningStoreCastsNoDoubtOnWhatAnotherHasVerified() throws IOException {
        UploadingWorker first = worker("first").archive(0, 0, 50);
        first.appendUnverified(0, 52, 60);
        first.upload();
        UploadingWorker next = worker("next").archive(0, 0, 50).archive(0, 52, 100);
        next.partition.startGeneration(1);
        next.archive(1, 0, 10).upload();

        first.note(UNVERIFIED_JOIN, 50, 51);
        first.join().archive(1, 10, 20).upload();

        assertThat(summary(first.store, 0).notes()).contains(note(DOUBTFUL, 50, 59));
        assertThat(notes(0)).isEmpty();
    }

    @Test
    void storeOfAnotherLifeIsSetAsideAndKeptUntilTheCatalogHasThatLife() throws IOException {
        worker("old").archive(0, 0, 100).upload();
        UploadingWorker apart = worker("apart", "local.retention.ms", "0").archive(1, 0, 50);

        assertThat(apart.upload().setAside()).singleElement().asString().contains("another life", "set aside");
        apart.clean();
        assertThat(summary(apart.store, 0).records()).isEqualTo(50);
        assertThat(inBucket()).isEqualTo(records(0, 0, 100));

        // The sink's check now finds the source changed, and it has lost its first records meanwhile.
        apart.join().partition.startGeneration(2);
        apart.archive(1, 20, 70).upload();
        assertThat(apart.upload(Uploader.Purpose.SYNC).setAside()).isEmpty();
        assertThat(inGeneration(2)).isEqualTo(timestamps(1, 0, 70));
    }

    @Test
    void tailThatDiffersIsSetAsideUnlessTheNextGenerationHasIt() throws IOException {
        UploadingWorker zombie = worker("zombie").archive(0, 0, 120);
        zombie.upload();
        UploadingWorker next = worker("next").join();
        next.appendUnverified(1, 120, 130);
        zombie.archive(0, 120, 150).upload();

        assertThat(next.upload().setAside()).singleElement().asString().contains("from offset 120 on");

        next.note(DOUBTFUL, 120, 129);
        next.partition.startGeneration(1);
        next.archive(1, 0, 140).upload();
        assertThat(next.archive(1, 140, 141).upload().setAside()).isEmpty();
        assertThat(inGeneration(0)).isEqualTo(timestamps(0, 0, 150));
        assertThat(notes(0)).isEmpty();
    }

    @Test
    void equalRecordsUnderAnotherTopicIdAreAnotherLife() throws IOException {
        UploadingWorker one = worker("one").archive(0, 0, 10);
        new TopicIdLabel("first", 9).write(one.partition.directory());
        one.upload();
        UploadingWorker other = worker("other").archive(0, 0, 20);
        new TopicIdLabel("second", 19).write(other.partition.directory());

        assertThat(other.upload().setAside()).hasSize(1);

        assertThat(summary(bucket.path(), 0).topicId()).hasValue("first");
        assertThat(inBucket()).hasSize(10);
    }

    @Test
    void idlePartitionMakesNoRequest() throws IOException {
        UploadingWorker worker =
                worker("worker", "retention.ms", "864000000000").archive(0, 0, 10);
        worker.upload();
        bucket.requests.clear();

        for (int day = 0; day < 3; day++) {
            pass(Duration.ofDays(1));
            worker.upload();
            worker.upload(Uploader.Purpose.RETENTION);
        }

        assertThat(bucket.requests).isEmpty();
    }

    @Test
    void smallUploadTakesThreeRequests() throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 10);
        worker.upload();
        bucket.requests.clear();

        worker.archive(0, 10, 20).upload();

        assertThat(bucket.requests).map(request -> request.split(" ")[0]).containsExactly("get", "put", "putIf");
    }

    @Test
    void objectsFollowTheBytesAndNotTheMinutes() throws IOException {
        UploadingWorker worker = worker("worker");
        for (int minute = 0; minute < 400; minute++) {
            worker.archive(0, minute, minute + 1).upload();
            pass(Duration.ofMinutes(1));
        }
        assertThat(summary(bucket.path(), 0).segments()).isLessThan(20);
        assertThat(bucket.keys(".log"))
                .as("with those replaced within the hour")
                .hasSizeBetween(50, 120);

        pass(Duration.ofHours(2));
        worker.upload(Uploader.Purpose.RETENTION);

        assertThat(bucket.keys(".log")).hasSize(summary(bucket.path(), 0).segments());
        assertThat(inBucket()).isEqualTo(records(0, 0, 400));
        assertThat(summary(bucket.path(), 0).bytes())
                .as("in full batches")
                .isLessThan(summary(worker.store, 0).bytes() * 3 / 4);
    }

    @Test
    void serverThatIgnoresConditionsIsRefusedBeforeAnyUpload() throws IOException {
        bucket.enforcesConditions = false;
        UploadingWorker worker = worker("worker").archive(0, 0, 10);

        assertThatThrownBy(worker::upload)
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("does not enforce conditional writes");

        assertThat(bucket.objects).isEmpty();
    }

    @Test
    void corruptCatalogIsNeverOverwritten() throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 10);
        worker.upload();
        byte[] catalog = bucket.objects.get(bucket.keys("/catalog").get(0));
        catalog[30] ^= 1;

        assertThatThrownBy(() -> worker.archive(0, 10, 20).upload()).hasMessageContaining("is corrupt");

        assertThat(bucket.objects.get(bucket.keys("/catalog").get(0))).isSameAs(catalog);
    }

    @Test
    void lostCatalogIsStartedAgainAndItsObjectsAreNotSwept() throws IOException {
        UploadingWorker worker = worker("worker", "local.retention.ms", "0").archive(0, 0, 100);
        worker.upload();
        worker.clean();
        List<String> old = bucket.keys(".log");
        bucket.objects.remove(bucket.keys("/catalog").get(0));

        assertThat(worker.archive(0, 100, 120).upload().warnings())
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("catalog was deleted"),
                        warning -> assertThat(warning).contains("noted as a gap"));
        pass(Duration.ofDays(2));
        worker.upload(Uploader.Purpose.SYNC);

        assertThat(notes(0)).containsExactly(note(GAP, 0, 99));
        assertThat(bucket.keys(".log")).containsAll(old);
        assertThat(verify(bucket.path())).singleElement().asString().contains("has lost an earlier catalog");
        try (Archive archive = open(bucket.path());
                Replay replay = archive.replay(Query.allTopics())) {
            assertThat(replay.stream()).hasSize(20);
            assertThat(replay.isExact()).isFalse();
        }
    }

    @Test
    void olderCatalogThatIsPutBackGetsTheRecordsAgain() throws IOException {
        UploadingWorker worker = worker("worker").archive(0, 0, 10);
        worker.upload();
        String key = bucket.keys("/catalog").get(0);
        byte[] older = bucket.objects.get(key);
        worker.archive(0, 10, 20).upload();
        bucket.objects.put(key, older);

        worker.archive(0, 20, 30).upload();

        assertThat(inBucket()).isEqualTo(records(0, 0, 30));
    }

    @Test
    void localDamageIsAGapAndHoldsNothingUp() throws IOException {
        UploadingWorker worker =
                worker("worker").archive(0, 0, 10).archive(0, 10, 20).archive(0, 20, 30);
        Path log = worker.partition.directory().file(0, ".log");
        byte[] bytes = Files.readAllBytes(log);
        bytes[bytes.length / 2] ^= 1;
        Files.write(log, bytes);

        assertThat(worker.upload().warnings()).singleElement().asString().contains("damaged");
        worker.archive(0, 30, 40).upload();

        assertThat(notes(0)).containsExactly(note(GAP, 10, 19));
        assertThat(inBucket()).hasSize(30);
        worker("whole").archive(0, 0, 25).upload();
        assertThat(notes(0)).isEmpty();
        assertThat(inBucket()).isEqualTo(records(0, 0, 40));
    }

    @Test
    void offsetsTooFarApartForOneSegmentAreUploaded() throws IOException {
        long far = 5L << 31;
        UploadingWorker worker = worker("worker").archive(0, 0, 10).archive(0, far, far + 10);

        worker.upload();

        assertThat(inBucket()).isEqualTo(read(Query.allTopics(), worker.store));
        assertThat(notes(0)).isEmpty();
    }
}
