package io.backspool;

import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.internal.fetch.CheckedRun;
import io.backspool.internal.fetch.FetchResult;
import io.backspool.internal.fetch.ServedArchive;
import io.backspool.internal.fetch.ServedPartition;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Isolation;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;

/** Fetches a served partition and decodes the batches with Kafka's own classes, as a consumer does. */
final class FetchConsumer {
    final List<ArchivedRecord> records = new ArrayList<>();

    /** The batches that had records. */
    final List<ByteBuffer> batches = new ArrayList<>();

    long position;
    int fetches;

    /** How much of what it has fetched could have been sent from a file. */
    long bytesInFiles;

    private final ServedPartition served;
    private final Isolation isolation;
    private final ArchivedRecord like;

    /** A consumer at the start, whose records get the topic, partition and generation of a given one. */
    FetchConsumer(ServedPartition served, Isolation isolation, ArchivedRecord like) throws IOException {
        this.served = served;
        this.isolation = isolation;
        this.like = like;
        position = served.offsets().start();
    }

    /** A consumer of partition 0 of the sample topic. */
    static FetchConsumer of(ServedArchive archive) throws IOException {
        return new FetchConsumer(
                archive.partition(SampleStores.TOPIC, 0).orElseThrow(),
                Isolation.READ_COMMITTED,
                SampleStores.record(0, 0));
    }

    /** Fetches until it is at the end, or gets an error or nothing. */
    FetchResult.Status drain(int limit) throws IOException {
        while (true) {
            long before = position;
            FetchResult.Status status = poll(limit);
            if (status != FetchResult.Status.OK || position == before) {
                return status;
            }
        }
    }

    /** Fetches once, with more room if the first batch needs it. */
    FetchResult.Status poll(int limit) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(limit + 3).position(3);
        FetchResult result = fetchAndCompare(buffer);
        fetches++;
        if (result.status() != FetchResult.Status.OK) {
            assertThat(buffer.position()).isEqualTo(3);
        }
        if (result.status() == FetchResult.Status.NEEDS_ROOM) {
            assertThat(result.neededBytes()).isGreaterThan(limit);
            return poll(result.neededBytes());
        }
        MemoryRecords fetched =
                MemoryRecords.readableRecords(buffer.flip().position(3).slice());
        assertThat(fetched.validBytes()).isEqualTo(fetched.sizeInBytes());
        int at = 3;
        for (RecordBatch batch : fetched.batches()) {
            assertThat(at == 3 || batch.baseOffset() >= position).isTrue();
            if (take(batch)) {
                batches.add(buffer.slice(at, batch.sizeInBytes()));
            }
            assertThat(position).isLessThanOrEqualTo(result.offsets().end(isolation));
            at += batch.sizeInBytes();
        }
        return result.status();
    }

    /** Whatever could be sent from a file in a fetch's place must be how that fetch begins. */
    private FetchResult fetchAndCompare(ByteBuffer buffer) throws IOException {
        int start = buffer.position();
        int limit = buffer.remaining();
        try (CheckedRun run = served.check(position, isolation, limit).orElse(null)) {
            FetchResult result = served.fetch(position, isolation, buffer);
            CheckedRun.Slice slice =
                    run == null ? null : run.slice(position, limit).orElse(null);
            if (slice != null && served.stillServes(run, isolation)) {
                ByteBuffer inFile = ByteBuffer.allocate(slice.bytes());
                slice.file().fill(inFile, slice.position());
                assertThat(buffer.position() - start).isGreaterThanOrEqualTo(slice.bytes());
                assertThat(inFile.flip()).isEqualTo(buffer.slice(start, slice.bytes()));
                bytesInFiles += slice.bytes();
            }
            return result;
        }
    }

    private boolean take(RecordBatch batch) {
        batch.ensureValid();
        assertThat(batch.nextOffset()).isGreaterThan(position);
        // Some clients move only by records, so every batch has one.
        assertThat(batch.iterator().hasNext()).isTrue();
        for (Record record : batch) {
            if (batch.isControlBatch()) {
                assertThat(ControlRecordType.parse(record.key())).isEqualTo(ControlRecordType.COMMIT);
                assertThat(record.offset()).isEqualTo(batch.lastOffset());
            } else if (record.offset() >= position) {
                records.add(convert(batch, record));
            }
        }
        position = batch.nextOffset();
        return !batch.isControlBatch();
    }

    private ArchivedRecord convert(RecordBatch batch, Record record) {
        var copy = ArchivedRecord.builder(like.topic(), like.partition())
                .generation(like.generation())
                .offset(record.offset())
                .key(Utils.toNullableArray(record.key()))
                .value(Utils.toNullableArray(record.value()));
        if (record.timestamp() != ArchivedRecord.NO_TIMESTAMP) {
            boolean isBrokers = batch.timestampType() == org.apache.kafka.common.record.TimestampType.LOG_APPEND_TIME;
            copy.timestamp(record.timestamp(), isBrokers ? TimestampType.LOG_APPEND : TimestampType.CREATE);
        }
        Arrays.stream(record.headers()).forEach(header -> copy.header(header.key(), header.value()));
        return copy.build();
    }

    List<Long> offsets() {
        return records.stream().map(ArchivedRecord::offset).toList();
    }
}
