package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs the suites that start other processes at a tiny size. They check their answers; no time is judged. */
class ForkingSuitesIT {
    private final ByteArrayOutputStream table = new ByteArrayOutputStream();

    @BeforeAll
    static void leaveOutTheOptimizingCompiler() {
        System.setProperty("backspool.cluster.untimed", Boolean.toString(!Boolean.getBoolean("backspool.full")));
    }

    /** Not bin/backspool, which would start a build within this one. */
    private static Command packaged(Lab unused) {
        return new Command(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                "../cli/target/backspool-cli.jar" + File.pathSeparator + "../cli/target/lib/*",
                "io.backspool.cli.Main"));
    }

    @Test
    @EnabledIfSystemProperty(named = "backspool.full", matches = "true")
    void restoreSuiteRunsToItsLastRow() throws Exception {
        try (Lab lab = lab()) {
            new RestoreSuite(ForkingSuitesIT::packaged).run(lab);
        }

        assertThat(table.toString(UTF_8)).contains("the pace that the peer prints");
    }

    @Test
    void serveSuiteRunsToItsLastRow() throws Exception {
        boolean whole = Boolean.getBoolean("backspool.full");
        try (Lab lab = lab()) {
            new ServeSuite(List.of(new SharedTopic.Shape(1_000_000, 1024, "zstd")), 3, whole).run(lab);
        }

        assertThat(table.toString(UTF_8)).contains("ConsumerPerformance", "peak resident memory");
    }

    @Test
    void jsonSuiteRunsToItsLastRow() throws Exception {
        try (Lab lab = lab()) {
            new JsonSuite(ForkingSuitesIT::packaged).run(lab);
        }

        assertThat(table.toString(UTF_8)).contains("import from JSON");
    }

    @Test
    void searchSuiteRunsToItsLastRow() throws Exception {
        try (Lab lab = lab()) {
            new SearchSuite(ForkingSuitesIT::packaged).run(lab);
        }

        assertThat(table.toString(UTF_8)).contains("one customer, 1 matches", "a numeric comparison");
    }

    @Test
    void consoleSuiteRunsToItsLastRow() throws Exception {
        try (Lab lab = lab()) {
            new ConsoleSuite(ForkingSuitesIT::packaged).run(lab);
        }

        assertThat(table.toString(UTF_8)).contains("an hour not seen before: first page");
    }

    @Test
    void bucketSuiteRunsToItsLastRow() throws Exception {
        try (Lab lab = lab()) {
            new BucketSuite().run(lab);
        }

        assertThat(table.toString(UTF_8)).contains("at most 6 met", "merged scan: peak live heap");
    }

    @Test
    @EnabledIfSystemProperty(named = "backspool.full", matches = "true")
    void uploadSuiteRunsToItsLastRow() throws Exception {
        try (Lab lab = lab()) {
            new UploadSuite().run(lab);
        }

        assertThat(table.toString(UTF_8)).contains("none met", "the worker's peak live heap");
    }

    @Test
    @EnabledIfSystemProperty(named = "backspool.full", matches = "true")
    void sinkSuiteGivesNoPaceForARunThatIsAllStartUp() throws Exception {
        try (Lab lab = lab()) {
            new SinkSuite().run(lab);
        }

        assertThat(table.toString(UTF_8))
                .contains("NOT MEASURED", "to the last commit")
                .doesNotContain("ns/record");
    }

    private Lab lab() throws IOException {
        return new Lab(Path.of(".."), 0.0001, 1, new PrintStream(table, true, UTF_8));
    }
}
