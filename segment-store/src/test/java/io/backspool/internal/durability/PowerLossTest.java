package io.backspool.internal.durability;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PowerLossTest {
    private static final boolean FULL = Boolean.getBoolean("backspool.full");
    private static final int SCALE = FULL ? 50 : 1;

    @ParameterizedTest
    @CsvSource({
        "FIRST_START, 1, 2000",
        "UNSYNCED_ROLLS, 4, 1000",
        "COMPACTION, 20, 1000",
        "REPACKING, 30, 600",
        "EVERYTHING, 30, 2000",
        "SHUFFLED, 60, 4000",
        "EVICTIONS, 40, 500",
        "SEVERAL_PARTITIONS, 150, 1500",
        "BURSTS, 150, 500"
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

    @ParameterizedTest
    @CsvSource({"IMPORT, 4", "CHECKPOINT, 6", "REPAIR, 6"})
    void aCrashInAToolLosesNothingAndHidesNothing(Tool tool, int seeds) throws IOException {
        int points = 0;
        for (long seed = 0; seed < seeds * SCALE; seed++) {
            points += tool.withSeed(seed).crashAtEachCall(call -> true);
        }
        System.out.printf("%s: %d crash points%n", tool, points);
        assertThat(points).isGreaterThan(40 * seeds);
    }

    @Test
    void aDiskThatStaysFullLosesNothingAndRetentionFreesIt() throws IOException {
        int points = 0;
        for (long seed = 0; seed < (FULL ? 200 : 2); seed++) {
            points += new FullDiskCrashes(seed).crashAtEachCall(call -> true);
        }
        System.out.printf("A full disk: %d crash points%n", points);
        assertThat(points).isGreaterThan(400);
    }
}
