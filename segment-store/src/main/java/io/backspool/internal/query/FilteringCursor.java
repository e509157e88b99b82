package io.backspool.internal.query;

import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.log.StoredRecord;
import io.backspool.model.Header;
import io.backspool.spi.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The records of a cursor that pass a test. */
record FilteringCursor(RecordCursor records, Predicate<StoredRecord> test) implements RecordCursor {
    /** Those that have one of the keys, if any is given, and all of the headers. */
    static RecordCursor of(RecordCursor records, List<byte[]> keys, List<Header> headers) {
        RecordCursor keyed = keys.isEmpty() ? records : new FilteringCursor(records, record -> hasKey(record, keys));
        return headers.isEmpty() ? keyed : new FilteringCursor(keyed, hasHeaders(headers));
    }

    static Predicate<StoredRecord> hasHeaders(List<Header> headers) {
        Predicate<StoredRecord> test = record -> true;
        for (Header header : headers) {
            byte[] value = header.value();
            test = test.and(record -> has(record, header.name(), value));
        }
        return test;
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
            if (test.test(records.record())) {
                return true;
            }
        }
        return false;
    }

    @Override
    public StoredRecord record() {
        return records.record();
    }

    @Override
    public boolean park() {
        return records.park();
    }

    @Override
    public long floor() throws IOException {
        return records.floor();
    }

    @Override
    public void close() {
        records.close();
    }
}
