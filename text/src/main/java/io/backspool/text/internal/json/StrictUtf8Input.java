package io.backspool.text.internal.json;

import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;

/**
 * Fails at an overlong UTF-8 sequence, which Jackson would decode, and so store as other bytes. kcat prints binary data
 * raw, so such input occurs. All that precedes the sequence is passed on first, so the error has the right line.
 */
final class StrictUtf8Input extends InputStream {
    private final InputStream source;
    private int sniffed;
    private boolean utf8 = true;
    private byte previous;
    private boolean overlong;

    StrictUtf8Input(InputStream source) {
        this.source = source;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = overlong ? 0 : source.read(bytes, offset, length);
        // JSON in UTF-16 or UTF-32 starts with a byte order mark, or has a zero in its first two bytes.
        for (int i = 0; i < count && sniffed < 2; i++, sniffed++) {
            utf8 &= bytes[offset + i] != 0 && bytes[offset + i] != (byte) 0xff;
        }
        int passed = utf8 && count > 0 ? beforeOverlong(bytes, offset, count) : count;
        if (overlong && passed == 0) {
            throw new CharConversionException("an overlong sequence");
        }
        return passed;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private int beforeOverlong(byte[] bytes, int offset, int count) {
        for (int i = ContentKind.asciiPrefix(bytes, offset, count); i < count; i++) {
            if (bytes[offset + i] < 0 && isOverlong(i == 0 ? previous : bytes[offset + i - 1], bytes[offset + i])) {
                overlong = true;
                return i;
            }
        }
        previous = bytes[offset + count - 1];
        return count;
    }

    private static boolean isOverlong(byte lead, byte next) {
        return switch (lead & 0xff) {
            case 0xc0, 0xc1 -> true;
            case 0xe0 -> (next & 0xff) < 0xa0;
            case 0xf0 -> (next & 0xff) < 0x90;
            default -> false;
        };
    }
}
