package io.backspool.internal.query;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.model.Header;
import io.backspool.spi.Bytes;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of a cursor that pass a filter. */
public record FilteringCursor(RecordCursor records, Filter filter) implements RecordCursor {
    /** A test of a decoded record. */
    @FunctionalInterface
    public interface Filter {
        /** Whether the record passes. */
        boolean accepts(StoredRecord record) throws IOException;

        /** Lets go of any buffers, because the cursor waits or has ended. */
        default void release() {}
    }

    /** Those that have one of a query's keys, if it has any, and all of its headers. */
    public static RecordCursor of(RecordCursor records, QuerySpec query) {
        if (!query.filtersRecords()) {
            return records;
        }
        List<byte[]> keys = query.keys;
        RecordCursor keyed = keys.isEmpty() ? records : new FilteringCursor(records, record -> hasKey(record, keys));
        return query.headers.isEmpty() ? keyed : new FilteringCursor(keyed, hasHeaders(query.headers));
    }

    static Filter hasHeaders(List<Header> headers) {
        Filter all = record -> true;
        for (Header header : headers) {
            Filter earlier = all;
            byte[] value = header.value();
            all = record -> earlier.accepts(record) && has(record, header.name(), value);
        }
        return all;
    }

    private static boolean hasKey(StoredRecord record, List<byte[]> keys) {
        for (int i = 0; i < keys.size(); i++) {
            if (same(record.key(), keys.get(i))) {
                return true;
            }
        }
        return false;
    }

    private static boolean has(StoredRecord record, String name, byte @Nullable [] value) {
        for (int i = 0; i < record.headerCount(); i++) {
            if (same(record.headerValue(i), value) && record.headerName(i).equals(name)) {
                return true;
            }
        }
        return false;
    }

    private static boolean same(@Nullable Bytes stored, byte @Nullable [] wanted) {
        if (stored == null || wanted == null) {
            return stored == null && wanted == null;
        }
        int matched = 0;
        while (stored.length() == wanted.length
                && matched < wanted.length
                && stored.getByte(matched) == wanted[matched]) {
            matched++;
        }
        return matched == stored.length() && matched == wanted.length;
    }

    @Override
    public boolean next() throws IOException {
        while (records.next()) {
            if (filter.accepts(records.record())) {
                return true;
            }
        }
        filter.release();
        return false;
    }

    @Override
    public StoredRecord record() {
        return records.record();
    }

    @Override
    public boolean park() {
        boolean parked = records.park();
        if (parked) {
            filter.release();
        }
        return parked;
    }

    @Override
    public long floor() throws IOException {
        return records.floor();
    }

    @Override
    public void close() {
        records.close();
        filter.release();
    }
}
