package io.backspool.internal.durability;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PowerLossTest {
    private static final int SCALE = Boolean.getBoolean("backspool.full") ? 50 : 1;

    @ParameterizedTest
    @CsvSource({
        "FIRST_START, 1, 2000",
        "UNSYNCED_ROLLS, 4, 1000",
        "COMPACTION, 20, 1000",
        "EVERYTHING, 30, 2000",
        "SHUFFLED, 60, 4000"
    })
    void aCrashAnywhereLeavesAPrefixWithAllThatWasAcknowledged(Workload workload, int deeperEvery, int wanted)
            throws IOException {
        int points = 0;
        int afterAnother = 0;
        for (long seed = 0; points < wanted * SCALE; seed++) {
            Crashes crashes = new Crashes(workload, seed, deeperEvery, call -> true).run();
            points += crashes.points();
            afterAnother += crashes.pointsAfterAnother();
        }
        System.out.printf("%s: %d crash points, %d of them after another crash%n", workload, points, afterAnother);
        assertThat(afterAnother).isPositive().isLessThan(points);
    }
}
