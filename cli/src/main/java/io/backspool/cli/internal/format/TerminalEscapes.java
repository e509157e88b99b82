package io.backspool.cli.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;

/** Makes bytes safe to show on a terminal, which would act on control characters. */
public final class TerminalEscapes {
    private static final HexFormat HEX = HexFormat.of();

    private final CharsetDecoder decoder = UTF_8.newDecoder();
    private final CharBuffer decoded = CharBuffer.allocate(4096);
    private final OutputStream out;

    TerminalEscapes(OutputStream out) {
        this.out = out;
    }

    /** The bytes as text on one line. */
    public static String escape(byte[] bytes) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            new TerminalEscapes(text).write(bytes, bytes.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString(UTF_8);
    }

    void write(byte[] bytes, int length) throws IOException {
        ByteBuffer rest = ByteBuffer.wrap(bytes, 0, length);
        decoder.reset();
        while (rest.hasRemaining()) {
            CoderResult result = decoder.decode(rest, decoded.clear(), true);
            StringBuilder text = new StringBuilder();
            decoded.flip().chars().forEach(next -> append(text, (char) next));
            if (result.isError()) {
                text.append("\\x").append(HEX.toHexDigits(rest.get()));
            }
            out.write(text.toString().getBytes(UTF_8));
        }
    }

    private static void append(StringBuilder text, char next) {
        switch (next) {
            case '\n' -> text.append("\\n");
            case '\r' -> text.append("\\r");
            case '\t' -> text.append("\\t");
            default -> {
                if (!Character.isISOControl(next)) {
                    text.append(next);
                } else if (next < 0x80) {
                    text.append("\\x").append(HEX.toHexDigits((byte) next));
                } else {
                    text.append("\\u").append(HEX.toHexDigits(next));
                }
            }
        }
    }
}
