package io.backspool.text.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a line's JSON values into bytes, and stops a line that is too large before it fills the heap. */
final class JsonValueBytes {
    /** The largest record, 128 MiB, in base64. The store checks the exact limit. */
    static final int MAX = (128 << 20) / 3 * 4 + 1024;

    /** Roughly what an empty header takes in memory. */
    private static final int HEADER_OVERHEAD = 64;

    private static final JsonFactory FACTORY = new JsonFactory();

    private final JsonParser parser;
    private final boolean rawBytes;
    private final Consumer<String> warnings;
    private final Utf8Buffer buffer;
    private int room;

    JsonValueBytes(JsonParser parser, boolean rawBytes, Consumer<String> warnings) {
        this.parser = parser;
        this.rawBytes = rawBytes;
        this.warnings = warnings;
        buffer = new Utf8Buffer(rawBytes);
    }

    static BadInputException tooLarge() {
        return new BadInputException("The record is larger than the limit of 128 MiB.");
    }

    void startLine() {
        room = MAX;
    }

    /** The current value: a string's characters, or any other value's JSON text. */
    byte @Nullable [] read() throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.VALUE_NULL) {
            return null;
        }
        if (token.isStructStart()) {
            buffer.start(0, room);
            copyStructure();
        } else {
            buffer.start(parser.getTextLength(), room);
            parser.getText(buffer);
        }
        return take();
    }

    /** Checks a header's name and counts it towards the line's size. */
    String headerName(String name) throws IOException {
        room -= HEADER_OVERHEAD;
        buffer.start(name.length(), room);
        buffer.write(name);
        byte[] bytes = take();
        if (!rawBytes) {
            return name;
        }
        String text = new String(bytes, UTF_8);
        if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
            warnings.accept("A header name is not UTF-8. It gets U+FFFD for its bad bytes, as in Kafka's Java client.");
        }
        return text;
    }

    private byte[] take() {
        byte[] bytes = buffer.finish();
        room -= bytes.length;
        return bytes;
    }

    /** Copies an object or array without the white space between its tokens. Numbers keep their spelling. */
    private void copyStructure() throws IOException {
        try (JsonGenerator copy = FACTORY.createGenerator(buffer)) {
            copy.copyCurrentEvent(parser);
            while (!copy.getOutputContext().inRoot()) {
                if (parser.nextToken().isNumeric()) {
                    copy.writeNumber(parser.getText());
                } else {
                    copy.copyCurrentEvent(parser);
                }
            }
        }
    }
}
