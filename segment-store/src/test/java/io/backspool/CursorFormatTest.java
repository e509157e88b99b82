package io.backspool;

import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.Order;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cursor files of each format version, whole and corrupt. Never write the committed ones again. */
class CursorFormatTest {
    private static final Path RESOURCES = Path.of("src/test/resources");

    @TempDir
    Path temp;

    private Path store;
    private Path cursor;
    private final List<String> warnings = new ArrayList<>();

    @BeforeEach
    void nameTheFiles() {
        store = temp.resolve("store");
        cursor = temp.resolve("cursor");
    }

    private List<ArchivedRecord> run(Query query, Path... stores) throws IOException {
        try (Archive archive = Archive.open(List.of(stores), warnings::add);
                Replay replay = archive.replay(query.cursor(cursor))) {
            List<ArchivedRecord> records = replay.stream().toList();
            replay.commit();
            return records;
        }
    }

    private static List<String> places(List<ArchivedRecord> records) {
        return records.stream()
                .map(record -> record.generation() + "/" + record.offset())
                .toList();
    }

    private void assertEveryFlipAndCutIsRefused(Query query) throws IOException {
        byte[] whole = Files.readAllBytes(cursor);
        List<byte[]> corrupt = new ArrayList<>();
        for (int bit = 0; bit < whole.length * Byte.SIZE; bit++) {
            byte[] flipped = whole.clone();
            flipped[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
            corrupt.add(flipped);
        }
        for (int length = 1; length < whole.length; length++) {
            corrupt.add(Arrays.copyOf(whole, length));
        }
        try (Archive archive = Archive.open(store)) {
            for (byte[] bytes : corrupt) {
                Files.write(cursor, bytes);
                assertThatThrownBy(() -> archive.replay(query.cursor(cursor)).close())
                        .isExactlyInstanceOf(BadInputException.class)
                        .hasMessageContaining("corrupt");
                assertThat(cursor).hasBinaryContent(bytes);
            }
        }
        Files.write(cursor, whole);
    }

    @Test
    void corruptCursorIsRefusedAndKept() throws IOException {
        write(store, Map.of(), records(0, 1010));
        run(Query.allTopics().limit(1000), store);
        assertEveryFlipAndCutIsRefused(Query.allTopics());
        assertThat(run(Query.allTopics(), store)).isEqualTo(records(1000, 1010));
    }

    @Test
    void versionOneGainsTheChecksumEvenForPartitionsThatAreNotRead() throws IOException {
        SampleStores.copy(RESOURCES.resolve("format-1/store"), store);
        Files.copy(RESOURCES.resolve("format-1/sorting.cursor"), cursor);
        Query query = Query.topics("recreated").order(Order.TIME);

        run(Query.topics("none").order(Order.TIME), store);
        assertEveryFlipAndCutIsRefused(query);
        assertThat(places(run(query.limit(2), store))).containsExactly("0/2", "0/3");
        assertThat(places(run(query, store))).containsExactly("0/4", "1/0", "1/2", "1/4");
        assertThat(warnings).isEmpty();
    }

    @Test
    void versionTwoStillFinishesItsSortingInTwoStoresThatHaveMoved() throws IOException {
        SampleStores.copy(RESOURCES.resolve("format-1/store"), store);
        Path copy = SampleStores.copy(store, temp.resolve("copy"));
        Files.copy(RESOURCES.resolve("cursor-2/sorting.cursor"), cursor);

        assertThat(places(run(Query.topics("recreated").order(Order.TIME), store, copy)))
                .containsExactly("0/2", "0/3", "0/4", "1/0", "1/2", "1/4");
        assertThat(places(run(Query.topics("none").limit(1), store, copy))).containsExactly("0/3");
        assertThat(warnings).isEmpty();
    }

    @Test
    void versionOneGainsAPlaceInEachStore() throws IOException {
        Path ahead = temp.resolve("ahead");
        write(store, Map.of(), records(0, 10));
        write(ahead, Map.of(), records(20, 30));
        Files.writeString(cursor, """
                backspool-cursor 1
                selection 1d2a11b932339ec6
                start -9223372036854775808 0
                done orders 0 0 30
                end
                """);
        assertThat(run(Query.allTopics(), store, ahead)).isEmpty();
        assertThat(warnings).isEmpty();

        write(store, Map.of(), records(10, 25));
        assertThat(run(Query.allTopics(), store, ahead)).isEqualTo(records(10, 20));
        assertThat(warnings).singleElement().asString().contains("may repeat");
    }
}
