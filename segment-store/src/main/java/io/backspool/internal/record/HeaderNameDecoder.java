package io.backspool.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Decodes header names for {@link RecordDecoder}, and caches them because a topic repeats the same few. */
final class HeaderNameDecoder {
    private static final int SLOTS = 32;
    private static final int MAX_REMEMBERED_BYTES = 128;

    private record Name(ByteBuffer bytes, String text) {}

    private final List<Name> names = new ArrayList<>();
    private int victim;

    String decode(ByteBuffer buffer, int start, int length) {
        for (int i = 0; i < names.size(); i++) {
            if (matches(names.get(i).bytes(), buffer, start, length)) {
                return names.get(i).text();
            }
        }
        byte[] bytes = new byte[length];
        buffer.get(start, bytes);
        Name name = new Name(ByteBuffer.wrap(bytes), new String(bytes, UTF_8));
        if (length > MAX_REMEMBERED_BYTES) {
            return name.text();
        }
        if (names.size() < SLOTS) {
            names.add(name);
        } else {
            names.set(victim, name);
            victim = (victim + 1) % SLOTS;
        }
        return name.text();
    }

    boolean isUtf8(ByteBuffer buffer, int start, int length) {
        String text = decode(buffer, start, length);
        return text.indexOf('\uFFFD') < 0 || matches(UTF_8.encode(text), buffer, start, length);
    }

    private static boolean matches(ByteBuffer known, ByteBuffer buffer, int start, int length) {
        if (known.limit() != length) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if (known.get(i) != buffer.get(start + i)) {
                return false;
            }
        }
        return true;
    }
}
