package io.backspool.text.internal.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import java.io.CharConversionException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads records from JSON objects that follow one another or fill an array, with one parser for the whole input. */
public final class JsonLinesReader implements Closeable {
    static final String BINARY_ADVICE = "If kcat -J printed binary data, add --raw-bytes, which keeps it exactly."
            + " Otherwise give binary data in base64, and text in UTF-8.";

    private static final int MAX_DEPTH = 500;
    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .recyclerPool(new LargeBufferJsonFactory())
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(JsonValueBytes.MAX)
                    .maxNestingDepth(MAX_DEPTH)
                    .build())
            .build();
    /** The parts of Jackson's messages that speak of its own settings and internals. */
    private static final Pattern JARGON = Pattern.compile(
            " \\((?:for \\w+ starting|start marker) at .*|: enable `.*|,? \\(not recognized as one since .*|, from `[^`]*`",
            Pattern.DOTALL);

    private final JsonParser parser;
    private final LineParser lines;
    private int line = 1;
    private boolean inRecord;

    /**
     * A reader that tells {@code warnings}, once each, of what it drops or cannot check.
     *
     * @param rawBytes whether strings hold bytes as they are, as kcat prints them, and not UTF-8
     */
    public JsonLinesReader(InputStream input, boolean rawBytes, LineDefaults defaults, Consumer<String> warnings)
            throws IOException {
        try {
            parser = rawBytes
                    ? FACTORY.createParser(new InputStreamReader(input, ISO_8859_1))
                    : FACTORY.createParser(new StrictUtf8Input(input));
        } catch (CharConversionException e) {
            throw new BadInputException("The input is not text. Give JSON Lines in UTF-8.");
        }
        lines = new LineParser(parser, rawBytes, defaults, warning -> warnings.accept("line " + line + ": " + warning));
    }

    /** The next record, or null at the end. Throws {@link BadInputException} if it is malformed. */
    public @Nullable ArchivedRecord next() throws IOException {
        try {
            inRecord = false;
            JsonToken token = nextValue();
            if (token == null) {
                return null;
            }
            inRecord = true;
            line = parser.currentTokenLocation().getLineNr();
            if (token != JsonToken.START_OBJECT) {
                throw new BadInputException(
                        "Expected a JSON object, such as {\"topic\":\"orders\",\"payload\":\"hello\"}.");
            }
            return lines.parse();
        } catch (JsonProcessingException | CharConversionException e) {
            int at = parser.currentLocation().getLineNr();
            if (!inRecord) {
                line = at;
            }
            throw explain(e, at);
        }
    }

    /** The line on which the last record starts, whether it was read or refused. */
    public int line() {
        return line;
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }

    private @Nullable JsonToken nextValue() throws IOException {
        JsonToken token = parser.nextToken();
        while (token == JsonToken.END_ARRAY
                || (token == JsonToken.START_ARRAY && parser.getParsingContext().getNestingDepth() == 1)) {
            token = parser.nextToken();
        }
        return token;
    }

    private BadInputException explain(IOException error, int at) {
        String message = String.valueOf(
                error instanceof JsonProcessingException json ? json.getOriginalMessage() : error.getMessage());
        if (error instanceof StreamConstraintsException && message.startsWith("String value length")) {
            return JsonValueBytes.tooLarge();
        }
        if (error instanceof StreamConstraintsException && message.contains("nesting depth")) {
            return new BadInputException("The JSON is nested more than " + MAX_DEPTH + " levels deep.");
        }
        if (error instanceof JsonEOFException) {
            return new BadInputException("The JSON is cut short: the input ends inside it.");
        }
        String reason = JARGON.matcher(message).replaceAll("") + (at == line ? "" : ", on line " + at);
        if (error instanceof CharConversionException || message.startsWith("Invalid UTF-8")) {
            return new BadInputException("Not valid JSON in UTF-8 (" + reason + "). " + BINARY_ADVICE);
        }
        return new BadInputException("Not valid JSON: " + reason + ".");
    }
}
