package io.backspool.examples.demo;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.BadInputException;
import org.junit.jupiter.api.Test;

class OptionsTest {
    @Test
    void aUrlIsNoStore() {
        assertThatThrownBy(() -> Options.parse("--store", "s3://bucket/x"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("is a URL");
    }
}
