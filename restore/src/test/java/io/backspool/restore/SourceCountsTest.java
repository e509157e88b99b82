package io.backspool.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.RecordVisitor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A live store grows between the two replays of a restore. That is no difference, and hides none. */
class SourceCountsTest {
    private static final Query ALL = Query.allTopics();

    @TempDir
    Path store;

    private SourceCounts counts;

    @BeforeEach
    void beginWithThreeRecords() throws IOException {
        append("a", "b", "c");
        try (Archive archive = Archive.open(store)) {
            counts = new SourceCounts(archive.partitions(ALL));
        }
    }

    private void append(String... keys) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (String key : keys) {
                writer.append(ArchivedRecord.builder("orders", 0)
                        .key(key.getBytes(UTF_8))
                        .value(new byte[1])
                        .build());
            }
        }
    }

    private void scan(Query query, RecordVisitor visitor) throws IOException {
        try (Archive archive = Archive.open(store);
                Replay replay = archive.replay(query)) {
            replay.scan(visitor);
        }
    }

    @Test
    void aPlanMayHaveNewerRecords() throws IOException {
        append("d", "a");

        scan(ALL.lastPerKey(), counts::planned);
        scan(ALL.toOffset(3), counts::read);

        assertThat(counts.difference()).isEmpty();
    }

    @Test
    void newerRecordsDoNotMakeUpForLostOnes() throws IOException {
        append("d", "e");

        scan(ALL.toOffset(4), counts::planned);
        scan(ALL.fromOffset(1), counts::read);

        assertThat(counts.difference()).contains("The plan has 3 records of orders-0, and the store then gave 2.");
    }

    @Test
    void recordsThatThePlanNeverSawAreADifference() throws IOException {
        scan(ALL, counts::planned);
        append("d");
        scan(ALL, counts::read);

        assertThat(counts.difference()).contains("The plan has 3 records of orders-0, and the store then gave 4.");
    }
}
