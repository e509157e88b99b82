package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cursor while records move from workers' stores to their bucket. */
@Timeout(120)
class BucketCursorTest {
    @TempDir
    Path dir;

    private WorkerStore worker;
    private List<Object> local;
    private List<Object> bucket;
    private List<Object> both;

    @BeforeEach
    void nameTheStores() {
        worker = WorkerStore.in(dir, "worker");
        local = List.of(worker.path());
        bucket = List.of(worker.url());
        both = List.of(worker.path(), worker.url());
    }

    private static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    private static List<ArchivedRecord> orders(List<Long> offsets) {
        return offsets.stream()
                .map(offset -> ArchivedRecord.builder("orders", 0)
                        .offset(offset)
                        .timestamp(Run.NOW.toEpochMilli() + offset)
                        .build())
                .toList();
    }

    private Run resume(List<Object> stores, Object... options) {
        List<Object> args = new ArrayList<>(List.of("replay", "--cursor", dir.resolve("cursor")));
        stores.forEach(store -> args.addAll(List.of("--store", store)));
        args.addAll(List.of(options));
        return Run.of(args.toArray());
    }

    private static List<Long> inexact(Run run, String... words) {
        assertThat(run.exitCode()).as(run.err()).isOne();
        assertThat(run.err()).contains(words);
        return run.offsets();
    }

    /** The bucket gets offsets 0 to 9 from the worker, and 20 to 29 from another. */
    private void leaveAGap() throws IOException {
        worker.archive(orders(range(0, 10))).upload();
        WorkerStore.in(dir, "other").archive(orders(range(20, 30))).upload();
    }

    @Test
    void newCursorOrFollowerSaysWhatTheStoreHasLeftToTheBucket() throws IOException {
        worker.archive(orders(range(0, 100))).upload().makeRoom().archive(orders(range(100, 110)));
        String left = "offsets 0 to 99 are only in the bucket";

        inexact(Run.of("replay", "--store", worker.path(), "--follow", "-c", 10), left);
        assertThat(inexact(resume(local), left)).isEqualTo(range(100, 110));
        assertThat(resume(both).succeeded().offsets()).isEqualTo(range(0, 100));
        assertThat(resume(local).succeeded().offsets()).isEmpty();
    }

    @Test
    void cursorThatStartsLaterOrHadThemFromTheBucketMissesNothing() throws IOException {
        worker.archive(orders(range(0, 100))).upload().makeRoom().archive(orders(range(100, 110)));

        Run.of("replay", "--store", worker.path(), "--cursor", dir.resolve("later"), "--from-offset", 100)
                .succeeded();
        assertThat(resume(both, "-c", 100).succeeded().offsets()).isEqualTo(range(0, 100));
        assertThat(resume(local).succeeded().offsets()).isEqualTo(range(100, 110));
    }

    @ParameterizedTest
    @ValueSource(strings = {"offset", "merged", "time"})
    void storeThatFillsTheBucketsGapGivesTheCursorThoseRecordsOnce(String order) throws IOException {
        leaveAGap();
        assertThat(resume(both, "--order", order).offsets()).hasSize(20);
        worker.archive(orders(range(10, 20))).upload();

        assertThat(resume(both, "--order", order, "-c", 4).succeeded().offsets())
                .isEqualTo(range(10, 14));
        assertThat(resume(both, "--order", order).succeeded().offsets()).isEqualTo(range(14, 20));
        worker.makeRoom();
        assertThat(resume(both, "--order", order).succeeded().offsets()).isEmpty();
    }

    @Test
    void gapThatIsFilledFromAStoreThatIsNotNamedIsReportedOnce() throws IOException {
        leaveAGap();
        resume(bucket);
        worker.archive(orders(range(10, 15))).upload();

        assertThat(inexact(resume(bucket), "has gained offsets 10 to 14")).isEmpty();
        resume(bucket).succeeded();
        worker.archive(orders(range(15, 20))).upload();
        inexact(resume(bucket), "has gained offsets 15 to 19");
    }

    @Test
    void gapThatIsFilledUnderAnUnfinishedSortIsReportedOnce() throws IOException {
        leaveAGap();
        resume(bucket, "--order", "time", "-c", 15);
        worker.archive(orders(range(10, 20))).upload();

        assertThat(inexact(resume(bucket, "--order", "time"), "has gained offsets 10 to 19"))
                .isEqualTo(range(25, 30));
        resume(bucket, "--order", "time").succeeded();
    }

    @Test
    void gapThatIsFilledUnderAnUnfinishedSortIsNoLossIfThatHasTheRecordsFromAStore() throws IOException {
        leaveAGap();
        worker.archive(orders(range(10, 20)));
        resume(both, "--order", "time", "-c", 15).succeeded();
        worker.upload();

        assertThat(resume(both, "--order", "time").succeeded().offsets()).isEqualTo(range(15, 30));
        assertThat(resume(both, "--order", "time").succeeded().offsets()).isEmpty();
    }

    @Test
    void holeInAWorkersStoreDoesNotHideWhatAnotherUploadsThere() throws IOException {
        worker.archive(orders(range(0, 10))).upload().makeRoom();
        worker.archive(orders(
                Stream.concat(range(10, 12).stream(), range(20, 30).stream()).toList()));
        assertThat(resume(both).succeeded().offsets()).hasSize(22);

        WorkerStore.in(dir, "other").archive(orders(range(0, 20))).upload();

        assertThat(inexact(resume(bucket), "may repeat")).containsAll(range(12, 20));
    }
}
