package io.backspool.text.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.Header;
import io.backspool.model.TimestampType;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fields of one line as they were written. Bytes are decoded last, because their encoding may follow them. */
final class ParsedLine {
    @Nullable
    String topic;

    int partition = -1;
    int generation;
    long offset = ArchivedRecord.NO_OFFSET;
    long timestamp = ArchivedRecord.NO_TIMESTAMP;
    TimestampType timestampType = TimestampType.CREATE;
    byte @Nullable [] key;
    byte @Nullable [] payload;
    boolean keyInBase64;
    boolean payloadInBase64;
    boolean headersInBase64;

    private final List<Header> headers = new ArrayList<>();

    void addHeader(String name, byte @Nullable [] value) {
        headers.add(Header.of(name, value));
    }

    /** Whether the key, the payload or a header's value holds U+FFFD. */
    boolean hasReplacementCharacter() {
        return hasReplacementCharacter(key)
                || hasReplacementCharacter(payload)
                || headers.stream().anyMatch(header -> hasReplacementCharacter(header.value()));
    }

    private static boolean hasReplacementCharacter(byte @Nullable [] text) {
        return text != null && new String(text, UTF_8).indexOf('\uFFFD') >= 0;
    }

    ArchivedRecord toRecord(String resolvedTopic, int resolvedPartition) {
        // Assigning frees the encoded bytes before the builder copies the decoded ones.
        key = decode(RecordField.KEY, key, keyInBase64);
        payload = decode(RecordField.PAYLOAD, payload, payloadInBase64);
        ArchivedRecord.Builder record = ArchivedRecord.builder(resolvedTopic, resolvedPartition)
                .generation(generation)
                .offset(offset)
                .timestamp(timestamp, timestampType)
                .key(key)
                .value(payload);
        for (Header header : headers) {
            record.header(header.name(), decode(RecordField.HEADERS, header.value(), headersInBase64));
        }
        return record.build();
    }

    private static byte @Nullable [] decode(RecordField field, byte @Nullable [] bytes, boolean inBase64) {
        if (bytes == null || !inBase64) {
            return bytes;
        }
        try {
            return Base64.getDecoder().decode(bytes);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(field.quoted() + " is not valid base64 (" + e.getMessage() + ").");
        }
    }
}
