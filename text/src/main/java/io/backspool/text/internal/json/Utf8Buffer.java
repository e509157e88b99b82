package io.backspool.text.internal.json;

import io.backspool.model.BadInputException;
import java.io.Writer;
import java.util.Arrays;
import java.util.Locale;

/** A reused, bounded buffer of text as UTF-8. It refuses half a surrogate pair, which Java would turn into '?'. */
final class Utf8Buffer extends Writer {
    private static final int KEPT_BYTES = 1 << 20;

    private final boolean rawBytes;
    private byte[] bytes = new byte[KEPT_BYTES];
    private int length;
    private int limit;
    private char highSurrogate;

    /** With {@code rawBytes}, each character stands for one byte, and is not encoded. */
    Utf8Buffer(boolean rawBytes) {
        this.rawBytes = rawBytes;
    }

    /** Empties the buffer for a text of at least {@code expected} and at most {@code max} bytes. */
    void start(int expected, int max) {
        length = 0;
        limit = max;
        highSurrogate = 0;
        reserve(expected);
    }

    @Override
    public void write(char[] chars, int offset, int count) {
        int end = offset + count;
        int at = offset;
        while (at < end) {
            if (highSurrogate == 0) {
                at += putAscii(chars, at, end - at);
            }
            if (at < end && rawBytes) {
                putRaw(chars[at++]);
            } else if (at < end) {
                putOther(chars[at++]);
            }
        }
    }

    /** The text's bytes. A buffer that has grown is let go, so that one huge record does not hold memory. */
    byte[] finish() {
        if (highSurrogate != 0) {
            throw halfPair(highSurrogate);
        }
        byte[] text = bytes;
        if (text.length == KEPT_BYTES) {
            return Arrays.copyOf(text, length);
        }
        bytes = new byte[KEPT_BYTES];
        return text.length == length ? text : Arrays.copyOf(text, length);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}

    private int putAscii(char[] chars, int from, int count) {
        reserve(count);
        byte[] target = bytes;
        int start = length;
        int copied = 0;
        while (copied < count && chars[from + copied] < 0x80) {
            target[start + copied] = (byte) chars[from + copied];
            copied++;
        }
        length += copied;
        return copied;
    }

    private void putRaw(char next) {
        if (next > 0xff) {
            throw new BadInputException(String.format(
                    Locale.ROOT,
                    "A string holds the escape \\u%04X, which is no byte. --raw-bytes is for kcat's own output.",
                    (int) next));
        }
        reserve(1);
        bytes[length++] = (byte) next;
    }

    private void putOther(char next) {
        if ((highSurrogate != 0) != Character.isLowSurrogate(next)) {
            throw halfPair(highSurrogate != 0 ? highSurrogate : next);
        }
        if (Character.isHighSurrogate(next)) {
            highSurrogate = next;
        } else if (highSurrogate != 0) {
            putSequence(Character.toCodePoint(highSurrogate, next), 4);
            highSurrogate = 0;
        } else {
            putSequence(next, next < 0x800 ? 2 : 3);
        }
    }

    private void putSequence(int codePoint, int size) {
        reserve(size);
        bytes[length++] = (byte) ((0xff00 >> size) | (codePoint >> (6 * (size - 1))));
        for (int shift = 6 * (size - 2); shift >= 0; shift -= 6) {
            bytes[length++] = (byte) (0x80 | ((codePoint >> shift) & 0x3f));
        }
    }

    private void reserve(int more) {
        if (more > limit - length) {
            throw JsonValueBytes.tooLarge();
        }
        if (more > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + more, Math.min(limit, length + length / 2)));
        }
    }

    private static BadInputException halfPair(char surrogate) {
        return new BadInputException(String.format(
                Locale.ROOT,
                "A string holds \\u%04X, half of a surrogate pair, which is not text. %s",
                (int) surrogate,
                JsonLinesReader.BINARY_ADVICE));
    }
}
