package io.backspool.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Utf8EncoderTest {
    @Test
    void everyCodePointIsEncodedAsTheJdkDoes() {
        StringBuilder text = new StringBuilder();
        IntStream.rangeClosed(0, Character.MAX_CODE_POINT).forEach(text::appendCodePoint);

        assertEncodedAsTheJdkDoes(text.toString());
    }

    @ParameterizedTest
    @ValueSource(ints = {Character.MIN_HIGH_SURROGATE, Character.MAX_LOW_SURROGATE})
    void halfASurrogatePairIsEncodedAsTheJdkDoes(int half) {
        assertEncodedAsTheJdkDoes((char) half + "a" + (char) half);
    }

    private static void assertEncodedAsTheJdkDoes(String text) {
        byte[] bytes = new byte[Utf8Encoder.size(text)];

        assertThat(Utf8Encoder.put(ByteBuffer.wrap(bytes), 0, text)).isEqualTo(bytes.length);
        assertThat(Arrays.mismatch(bytes, text.getBytes(UTF_8)))
                .as("first difference")
                .isEqualTo(-1);
    }
}
