package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SyncCommandTest {
    @TempDir
    Path dir;

    private Path store;
    private String url;

    @BeforeEach
    void write() throws IOException {
        store = ShopStore.write(dir.resolve("store"));
        url = dir.resolve("bucket").toUri().toString();
    }

    private static Run run(String command, Object... stores) {
        return Run.of(Stream.concat(
                        Stream.of(command.split(" ")), Stream.of(stores).flatMap(one -> Stream.of("--store", one)))
                .toArray());
    }

    /** Appends a hundred records with one timestamp. */
    private Path append(String name, int firstOffset, long timestamp) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve(name), Map.of())) {
            for (int offset = firstOffset; offset < firstOffset + 100; offset++) {
                writer.append(ArchivedRecord.builder("logs", 0)
                        .offset(offset)
                        .timestamp(timestamp)
                        .build());
            }
        }
        return dir.resolve(name);
    }

    @Test
    void hasNothingToDoTheSecondTime() {
        run("sync " + url, store).succeeded();

        assertThat(run("sync " + url, store).succeeded().err()).startsWith("Nothing to upload");
    }

    @Test
    void checksAllOfItsInputBeforeItUploads() {
        Run.of("sync", "--store", store, "--store", dir.resolve("none"), url).refused("none");
        Run.of("sync", "--store", store, dir.resolve("bucket")).refused("is not a URL");
        Run.of("sync", "--store", store, url, "--config", "index.fromat=zoned").refused("index.format");
        run("sync --expire " + url, store).refused("--expire needs a retention setting");
        Run.of("ls", "--store", "gs://bucket").refused("file, s3");

        assertThat(dir.resolve("bucket")).doesNotExist();
    }

    @Test
    void onlyPrintsWhatRetentionWouldRemoveUntilItIsToldToExpire() throws IOException {
        Path twin = ShopStore.write(dir.resolve("twin"));
        String sync =
                "sync " + url + " --config override.old.topics.regex=payments --config override.old.retention.bytes=0";
        Run all = run("replay", store).succeeded();

        Run plan = run(sync, store, twin).succeeded();

        long payments = run("replay -t payments", store).out().lines().count();
        assertThat(plan.out().lines())
                .isNotEmpty()
                .doesNotHaveDuplicates()
                .allMatch(line -> line.matches("payments-.*: size would delete .*"));
        assertThat(plan.err()).contains("would remove " + payments + " record", "--expire");
        assertThat(run("replay", url)).isEqualTo(all);

        Run done = run(sync + " --expire", store, twin).succeeded();

        assertThat(done.out()).isEqualTo(plan.out().replace("would delete", "deleted"));
        assertThat(done.err()).contains("Removed " + payments + " record");
        assertThat(run("replay", url).out())
                .isEqualTo(run("replay --exclude payments", store).out());
        assertThat(run(sync, store).succeeded().out()).isEmpty();
    }

    @Test
    void aBucketAsItsStoreNamesBothDirections() {
        Run.of("sync", "--store", url, store).refused("sync --store DIR URL", "checkpoint --store URL DIR");
    }

    @Test
    void failsWithEachProblem() throws IOException {
        for (String name : List.of("one", "other")) {
            Run.withInput(
                            Run.json("{'topic':'a','payload':'" + name + "'}", "{'topic':'b','payload':'" + name + "'}")
                                    .getBytes(UTF_8),
                            "import",
                            "--store",
                            dir.resolve(name),
                            "-")
                    .succeeded();
        }

        Run run = Run.of("sync", "--store", dir.resolve("one"), "--store", dir.resolve("other"), url);

        assertThat(run.exitCode()).as(run.err()).isOne();
        assertThat(run.err()).contains("a-0", "b-0", "set aside", "2 problems");
    }

    @Test
    void uploadsAllStoresBeforeItExpiresAny() throws IOException {
        Path recent = append("recent", 0, System.currentTimeMillis());

        run("sync --config retention.ms=86400000 --expire " + url, append("old", 100, 1000), recent)
                .succeeded();

        assertThat(run("replay", url).out()).startsWith(run("replay", recent).out());
    }

    @Test
    void planAllowsForObjectsThatALaterStoresUploadHasMerged() throws IOException {
        for (int offset = 0; offset < 700; offset += 100) {
            append("ahead", offset, 1000);
            run("sync " + url, append("behind", offset, 1000)).succeeded();
        }
        Path ahead = append("ahead", 700, System.currentTimeMillis());

        Run plan = run("sync --config retention.ms=86400000 " + url, dir.resolve("behind"), ahead)
                .succeeded();

        assertThat(plan.out()).isEmpty();
        assertThat(plan.err()).contains("nothing to remove");
    }
}
