package io.backspool;

import static io.backspool.model.Note.Kind.GAP;
import static io.backspool.model.Note.Kind.UNVERIFIED_JOIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.log.SourceFile;
import io.backspool.internal.upload.Uploader;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Uploads of a store that has been out of touch with the bucket. */
class BucketBackfillTest extends BucketFixture {
    @Test
    void largeGapIsFilledAnObjectAtATime() throws IOException {
        String[] smallObjects = {"retention.bytes", "200000"};
        UploadingWorker returning = worker("returning", smallObjects).archive(0, 0, 10);
        returning.upload();
        returning.archive(0, 10, 5_005);
        UploadingWorker next = worker("next", smallObjects).join();
        next.note(GAP, 10, 4_999);
        next.archive(0, 5_000, 5_010).upload();

        returning.upload();

        assertThat(inBucket()).isEqualTo(records(0, 0, 5_010));
        assertThat(notes(0)).isEmpty();
        assertThat(verify(bucket.path())).isEmpty();
        assertThat(bucket.keys(".log"))
                .map(key -> bucket.objects.get(key).length)
                .allMatch(bytes -> bytes < 200_000);
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, true"})
    void storeThatBeganLaterDoesNotVouchForAnothersUncheckedJump(boolean uploadsFirst, boolean hasUrl)
            throws IOException {
        String[] settings = {"remote.url", hasUrl ? bucket.url : ""};
        UploadingWorker overtaken = worker("overtaken", settings).archive(0, 0, 10);
        overtaken.appendUnverified(0, 20, 25);
        UploadingWorker late = worker("late", settings).archive(0, 20, 30);

        Bucket.at(bucket.url).sync((uploadsFirst ? late : overtaken).store);
        Bucket.at(bucket.url).sync((uploadsFirst ? overtaken : late).store);

        assertThat(notes(0)).containsExactly(note(UNVERIFIED_JOIN, 10, 19));
    }

    @ParameterizedTest
    @CsvSource({"false, store", "true, store", "false, checkpoint", "false, backfilled"})
    void storeThatFollowedItsGroupSaysNothingOfAnothersHoles(boolean uploadsFirst, String form) throws IOException {
        UploadingWorker first = worker("first", "remote.url", "").archive(0, 0, 5);
        first.appendUnverified(0, 7, 10);
        UploadingWorker next = worker("next", "remote.url", "").archive(0, 9, 20);
        SourceFile.writeUnchecked(next.partition.directory(), next.partition.point(), 20, /* stretchStart= */ 9);
        Path later = next.store;
        if (!form.equals("store")) {
            Bucket other = Bucket.at(dir.resolve("other").toUri().toString());
            other.sync(next.store);
            if (form.equals("backfilled")) {
                other.sync(first.store);
            }
            later = dir.resolve("copy");
            Checkpoint.create(other.path(), later);
        }

        Bucket.at(bucket.url).sync(uploadsFirst ? later : first.store);
        Bucket.at(bucket.url).sync(uploadsFirst ? first.store : later);

        assertThat(notes(0)).isEmpty();
    }

    @Test
    void storeThatHasCheckedAnothersJumpLeavesNoNote() throws IOException {
        UploadingWorker first = worker("first").archive(0, 0, 10);
        first.appendUnverified(0, 20, 25);
        first.upload();

        worker("next").join().archive(0, 25, 30).upload();

        assertThat(notes(0)).isEmpty();
    }

    @Test
    void largeGapIsNotFilledFromAfterATruncation() throws IOException {
        String[] smallObjects = {"retention.bytes", "200000"};
        UploadingWorker returning = worker("returning", smallObjects).archive(0, 0, 10);
        returning.upload();
        returning.archive(1, 10, 15_005);
        UploadingWorker next = worker("next", smallObjects).join();
        next.note(GAP, 10, 14_999);
        next.archive(0, 15_000, 15_010).upload();

        assertThat(returning.upload().setAside()).singleElement().asString().contains("from offset 10 on");

        assertThat(inBucket()).hasSize(20);
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 200})
    void recordsOfAnotherLifeAreNotTakenForExpiredOnes(int end) throws IOException {
        UploadingWorker old = worker("old", "retention.ms", "1").archive(0, 0, 100);
        old.upload(Uploader.Purpose.RETENTION);
        UploadingWorker recreated = worker("recreated", "local.retention.bytes", "0");
        for (int offset = 0; offset < end; offset++) {
            recreated.append(UploadingWorker.record(500_000, offset, 100));
        }
        recreated.verify();

        assertThat(recreated.upload().setAside()).hasSize(1);
        recreated.clean();

        assertThat(summary(recreated.store, 0).records()).isEqualTo(end);
        assertThat(worker("same").archive(0, 0, end).upload().setAside()).isEmpty();
    }

    @Test
    void newBucketNotesWhatWasLeftToTheOldOne() throws IOException {
        UploadingWorker worker = worker("worker", "local.retention.ms", "0").archive(0, 0, 100);
        worker.upload();
        worker.clean();
        worker.archive(0, 100, 120).close();
        Bucket other = Bucket.at(dir.resolve("other").toUri().toString());

        assertThat(other.sync(worker.store).problems())
                .singleElement()
                .asString()
                .contains("noted as a gap");
        assertThat(summary(other.path(), 0).notes()).containsExactly(note(GAP, 0, 99));

        Checkpoint.create(bucket.path(), dir.resolve("home"));
        assertThat(other.sync(dir.resolve("home")).problems()).isEmpty();
        assertThat(summary(other.path(), 0).notes()).containsExactly(note(UNVERIFIED_JOIN, 100, 100));
        assertThat(read(Query.allTopics(), other.path())).isEqualTo(records(0, 0, 120));
    }

    /** The disk of a worker that lost its power, with the bucket's end before the tear or beyond it. */
    @ParameterizedTest
    @ValueSource(ints = {5, 60})
    void uploadEndsAtATornWrite(int uploadedBefore) throws IOException {
        List<ArchivedRecord> records = LongStream.range(0, 100)
                .mapToObj(offset -> UploadingWorker.record(0, offset, 100_000))
                .toList();
        UploadingWorker worker = worker("worker");
        for (ArchivedRecord record : records) {
            if (record.offset() == uploadedBefore) {
                worker.upload();
            }
            worker.append(record);
            worker.partition.flush();
            pass(Duration.ofSeconds(1));
        }
        Path crashed = Files.createDirectories(dir.resolve("crashed/orders-0")).getParent();
        Files.copy(worker.store.resolve("backspool.properties"), crashed.resolve("backspool.properties"));
        Files.copy(worker.store.resolve("orders-0/manifest"), crashed.resolve("orders-0/manifest"));
        Path log = worker.partition.directory().file(0, ".log");
        byte[] bytes = Files.readAllBytes(log);
        bytes[2_550_000] ^= 1;
        Files.write(crashed.resolve(worker.store.relativize(log)), bytes);

        assertThat(Bucket.at(bucket.url).sync(crashed).problems()).isEmpty();

        assertThat(inBucket()).isEqualTo(records.subList(0, Math.max(25, uploadedBefore)));
        assertThat(notes(0)).isEmpty();
    }
}
