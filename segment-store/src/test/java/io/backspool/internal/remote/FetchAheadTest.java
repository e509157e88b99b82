package io.backspool.internal.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.backspool.ArchiveWriter;
import io.backspool.Bucket;
import io.backspool.MemoryStorage;
import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Isolation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cursors that take turns, as in merged order, over far more than their cache holds. */
class FetchAheadTest {
    private static final int PARTITIONS = 24;
    private static final int RECORDS = 600;
    private static final int VALUE_BYTES = 1000;

    @TempDir
    Path store;

    @ParameterizedTest
    @ValueSource(ints = {32 << 10, 64 << 10})
    void eachAsksAheadWithinItsFirstPieceAndNoByteIsFetchedTwice(int pieceBytes) throws IOException {
        try (MemoryStorage.Server bucket = new MemoryStorage.Server()) {
            upload(bucket);
            try (BucketSource source =
                            BucketSource.open(BucketAddress.parse(bucket.url, Map.of()), PARTITIONS * 4L * pieceBytes);
                    SegmentCache cache = new SegmentCache();
                    ReadContext context = new ReadContext(cache, warning -> {}, false)) {
                List<RecordCursor> cursors = new ArrayList<>();
                for (TopicPartition partition : source.partitions()) {
                    cursors.add(source.snapshots(partition, Isolation.READ_COMMITTED)
                            .get(0)
                            .cursor(context, ReadBounds.ALL));
                }

                int inFirstPiece = pieceBytes / VALUE_BYTES * 3 / 4;
                readInTurns(cursors, 0, inFirstPiece);
                String last = "range " + bucket.keys(".log").get(PARTITIONS - 1);
                await().until(() -> List.copyOf(bucket.requests).stream()
                                .filter(last::equals)
                                .count()
                        > 1);

                readInTurns(cursors, inFirstPiece, RECORDS);
                cursors.forEach(RecordCursor::close);
            }
            assertThat(bucket.rangeBytes)
                    .hasValue(bucket.keys(".log").stream()
                            .mapToLong(key -> bucket.objects.get(key).length)
                            .sum());
        }
    }

    private void upload(MemoryStorage.Server bucket) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("compression.type", "none"))) {
            for (int i = 0; i < PARTITIONS * RECORDS; i++) {
                writer.append(ArchivedRecord.builder("orders", i / RECORDS)
                        .value(new byte[VALUE_BYTES])
                        .build());
            }
        }
        assertThat(Bucket.at(bucket.url).sync(store).problems()).isEmpty();
        bucket.requests.clear();
        bucket.rangeBytes.set(0);
    }

    private static void readInTurns(List<RecordCursor> cursors, int from, int to) throws IOException {
        for (int offset = from; offset < to; offset++) {
            for (RecordCursor cursor : cursors) {
                assertThat(cursor.next()).isTrue();
                assertThat(cursor.record().offset()).isEqualTo(offset);
            }
        }
    }
}
