package io.backspool.spi.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.spi.Bytes;
import io.backspool.spi.RecordView;
import io.backspool.spi.RetentionPolicy;
import org.jspecify.annotations.Nullable;

/**
 * A view that fails when it is used after the call that it was passed to, where the store's would show another record.
 */
final class LentRecord implements RecordView {
    private final SampleRecord record;
    private boolean returned;

    private LentRecord(SampleRecord record) {
        this.record = record;
    }

    static boolean test(RetentionPolicy.RecordFilter filter, SampleRecord record) {
        LentRecord view = new LentRecord(record);
        try {
            return filter.test(view);
        } finally {
            view.returned = true;
        }
    }

    private SampleRecord record() {
        if (returned) {
            throw new AssertionError(
                    "The view of offset " + record.offset() + " was used after its call. Copy what you keep.");
        }
        return record;
    }

    private @Nullable Bytes bytes(@Nullable String text) {
        return text == null ? null : new MemoryBytes(text.getBytes(UTF_8), at -> record());
    }

    @Override
    public long offset() {
        return record().offset();
    }

    @Override
    public long timestamp() {
        return record().timestamp();
    }

    @Override
    public @Nullable Bytes key() {
        return bytes(record().key());
    }

    @Override
    public @Nullable Bytes value() {
        return bytes(record().value());
    }

    @Override
    public int headerCount() {
        return 0;
    }

    @Override
    public String headerName(int index) {
        throw new IndexOutOfBoundsException(index);
    }

    @Override
    public @Nullable Bytes headerValue(int index) {
        throw new IndexOutOfBoundsException(index);
    }
}
