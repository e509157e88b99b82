package io.backspool.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.BadInputException;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResumePointTest {
    @Test
    void pointAtTheStartSurvivesItsText() {
        ResumePoint point = new ResumePoint("eu-orders", 0, 0, OptionalLong.of(0));

        assertThat(ResumePoint.parse(point.toString())).isEqualTo(point);
    }

    @ParameterizedTest
    @CsvSource({"-1,0,0", "0,-1,0", "0,0,-1"})
    void negativeNumberIsRefused(int partition, long count, long offset) {
        assertThatThrownBy(() -> new ResumePoint("orders", partition, count, OptionalLong.of(offset)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("negative");
    }
}
