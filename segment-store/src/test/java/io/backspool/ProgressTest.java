package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgressTest {
    private final List<List<Long>> updates = new ArrayList<>();
    private final Progress progress = (done, total) -> updates.add(List.of(done, total));

    @TempDir
    Path directory;

    @Test
    void longWorkReportsUpToItsTotal() throws IOException {
        Path store = directory.resolve("store");
        try (Import batch = Import.begin(store, Map.of())) {
            for (ArchivedRecord record : SampleStores.records(0, 1000)) {
                batch.add(record);
            }
            batch.commit(progress);
        }
        assertEndedAt(1000);

        long logBytes = Files.size(SampleStores.files(store, ".log").get(0));
        try (Archive archive = Archive.open(store)) {
            assertThat(archive.verify(progress).findings()).isEmpty();
        }
        assertThat(updates).hasSizeGreaterThan(2);
        assertEndedAt(logBytes);

        Checkpoint.create(store, directory.resolve("copy"), progress);
        assertEndedAt(1);
        Cleanup.of(store, Map.of(), topic -> true).execute(step -> {}, progress);
        assertEndedAt(1);

        Files.delete(SampleStores.files(store, ".index").get(0));
        Repair repair = Repair.plan(store, Map.of(), progress);
        assertEndedAt(logBytes);
        repair.execute(step -> {}, progress);
        assertEndedAt(1);
    }

    private void assertEndedAt(long total) {
        assertThat(updates).extracting(update -> update.get(0)).isSorted().endsWith(total);
        assertThat(updates).extracting(update -> update.get(1)).containsOnly(total);
        updates.clear();
    }
}
