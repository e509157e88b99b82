package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.ArchiveWriter;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
        Run.onStores("sync " + url, store).succeeded();

        assertThat(Run.onStores("sync " + url, store).succeeded().err()).startsWith("Nothing to upload");
    }

    @Test
    void checksAllOfItsInputBeforeItUploads() {
        Run.of("sync", "--store", store, "--store", dir.resolve("none"), url).refused("none");
        Run.of("sync", "--store", store, dir.resolve("bucket")).refused("is not a URL");
        Run.of("sync", "--store", store, url, "--config", "index.fromat=zoned").refused("index.format");
        Run.onStores("sync --expire " + url, store).refused("--expire needs a retention setting");
        Run.of("ls", "--store", "gs://bucket").refused("file, s3");

        assertThat(dir.toFile().list()).containsExactly("store");
    }

    @Test
    void onlyPrintsWhatRetentionWouldRemoveUntilItIsToldToExpire() throws IOException {
        Path twin = ShopStore.write(dir.resolve("twin"));
        String sync =
                "sync " + url + " --config override.old.topics.regex=payments --config override.old.retention.bytes=0";
        Run all = Run.onStores("replay", store).succeeded();

        Run plan = Run.onStores(sync, store, twin).succeeded();

        long payments = Run.onStores("replay -t payments", store).out().lines().count();
        assertThat(plan.out().lines())
                .isNotEmpty()
                .doesNotHaveDuplicates()
                .allMatch(line -> line.matches("payments-.*: size would delete .*"));
        assertThat(plan.err()).contains("would remove " + payments + " record", "--expire");
        assertThat(Run.onStores("replay", url)).isEqualTo(all);

        Run done = Run.onStores(sync + " --expire", store, twin).succeeded();

        assertThat(done.out()).isEqualTo(plan.out().replace("would delete", "deleted"));
        assertThat(done.err()).contains("Removed " + payments + " record");
        assertThat(Run.onStores("replay", url).out())
                .isEqualTo(Run.onStores("replay --exclude payments", store).out());
        assertThat(Run.onStores(sync, store).succeeded().out()).isEmpty();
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

        Run.onStores("sync --config retention.ms=86400000 --expire " + url, append("old", 100, 1000), recent)
                .succeeded();

        assertThat(Run.onStores("replay", url).out())
                .startsWith(Run.onStores("replay", recent).out());
    }

    @Test
    void planAllowsForObjectsThatALaterStoresUploadHasMerged() throws IOException {
        for (int offset = 0; offset < 700; offset += 100) {
            append("ahead", offset, 1000);
            Run.onStores("sync " + url, append("behind", offset, 1000)).succeeded();
        }
        Path ahead = append("ahead", 700, System.currentTimeMillis());

        Run plan = Run.onStores("sync --config retention.ms=86400000 " + url, dir.resolve("behind"), ahead)
                .succeeded();

        assertThat(plan.out()).isEmpty();
        assertThat(plan.err()).contains("nothing to remove");
    }
}
