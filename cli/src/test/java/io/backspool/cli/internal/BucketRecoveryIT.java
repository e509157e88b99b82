package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commands that need a cluster, on a bucket that has offsets 0 and 1, and a store that has only offset 2. */
class BucketRecoveryIT extends RollbackFixture {
    private WorkerStore worker;
    private List<ArchivedRecord> records;

    @BeforeEach
    void archiveAndLeaveTheStartToTheBucket() throws IOException {
        createCompacted(1);
        write(record(0, good, "a", "1"), record(0, good, "b", "1"), record(0, bad, "a", "bad"));
        records = broker.readCommitted(topic).stream()
                .map(record -> ArchivedRecord.builder(topic, 0)
                        .offset(record.offset())
                        .timestamp(record.timestamp())
                        .key(record.key())
                        .value(record.value())
                        .build())
                .toList();
        worker = WorkerStore.in(dir, "store")
                .archive(records.subList(0, 2))
                .upload()
                .makeRoom()
                .archive(records.subList(2, 3));
    }

    private Run status(Object store, Object... options) {
        return run(
                "",
                Stream.concat(
                                Stream.of("status", "--store", store, "-t", topic, "-b", broker.bootstrapServers()),
                                Stream.of(options))
                        .toArray());
    }

    @Test
    void statusShowsHowFarTheUploadIsBehind() throws IOException {
        Run behind = status(store(), "--json");
        JsonNode status = new ObjectMapper().readTree(behind.out());

        assertThat(behind.exitCode()).isOne();
        assertThat(status.get("reasons").findValuesAsText("kind")).containsExactly("upload");
        assertThat(status.get("warnings").findValuesAsText("kind")).containsExactly("snapshot");
        assertThat(status.at("/uploads/0/uploaded_end_offset").asLong()).isEqualTo(2);
        assertThat(status.at("/uploads/0/store_end_offset").asLong()).isEqualTo(3);
        assertThat(status.get("upload_lag_ms").asLong())
                .isBetween(now - bad, status.get("ts").asLong() - bad);
        assertThat(status(store(), "--max-lag", "2h").succeeded().out())
                .contains("Upload of " + store() + " to " + worker.url(), "1 offset from 2 on.");
        assertThat(status(store(), "--ignore", "upload").succeeded().out())
                .contains("Warning: " + topic + "-0 has an upload lag");
        assertThat(status(worker.url()).out()).contains("lag: " + topic + "-0");
    }

    @Test
    void statusAcceptsABucketThatIsCurrentAloneAndWithItsStore() {
        worker.upload();

        for (Run run : List.of(status(store()), status(worker.url()), status(worker.url(), "--store", store()))) {
            assertThat(run.succeeded().out()).containsOnlyOnce("Warning").contains("no snapshot");
        }
    }

    @Test
    void statusFindsALostObject() throws IOException {
        worker.upload();
        try (Stream<Path> files = Files.walk(dir.resolve("bucket"))) {
            Files.delete(files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .findFirst()
                    .orElseThrow());
        }

        Run run = status(worker.url());

        assertThat(run.exitCode()).isOne();
        assertThat(run.out()).contains("damage: " + worker.url(), "is missing");
    }

    @Test
    void statusReportsRecordsThatAreSetAside() throws IOException {
        WorkerStore.in(dir, "other")
                .join(topic, 0)
                .archive(List.of(order(0, now, "different").offset(2).build()))
                .upload();
        assertThat(Run.of("sync", "--store", store(), worker.url()).exitCode()).isOne();

        Run run = status(store(), "--max-lag", "2h");

        assertThat(run.exitCode()).isOne();
        assertThat(run.out()).contains("upload: ", "set aside");
    }

    @Test
    void restoreRefusesAPartialHistoryAndTakesTheBucket() throws Exception {
        String copy = topic + "-copy";
        String rename = topic + "=" + copy;

        restore("--rename", rename, "--execute").refused("only in the bucket", "--store " + worker.url());
        Run skipping = restore("--rename", rename, "--skip-damaged");
        assertThat(skipping.exitCode()).isOne();
        assertThat(skipping.err()).contains("Would restore 1 record", "--store " + worker.url());
        restore("--rename", rename, "--from-offset", 2).succeeded();
        assertThat(exists(copy)).isFalse();

        run(
                        "",
                        "restore",
                        "--store",
                        worker.url(),
                        "-t",
                        topic,
                        "--rename",
                        rename,
                        "-b",
                        broker.bootstrapServers(),
                        "--execute")
                .succeeded();
        Run rest = restore("--store", worker.url(), "--rename", rename, "--execute", "--resume");

        assertThat(rest.succeeded().err())
                .contains("An earlier run had restored 2.")
                .doesNotContain("only in the bucket");
        assertThat(consumed(copy)).isEqualTo(expected(records));
    }

    @Test
    void rollbackRefusesAPartialHistoryAndTakesTheBucket() {
        rollback(deploy, "--execute", "--force").refused("--store " + worker.url());
        String plan = rollback(deploy, "--store", worker.url()).succeeded().out();
        worker.upload();

        Run run = run(
                "",
                rollbackArguments(worker.url(), broker.bootstrapServers(), deploy, "--execute")
                        .toArray());

        assertThat(run.succeeded().out()).isEqualTo(plan);
        assertThat(state()).isEqualTo(Map.of("0/a", "1", "0/b", "1"));
    }
}
