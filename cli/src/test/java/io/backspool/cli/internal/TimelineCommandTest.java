package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimelineCommandTest {
    @TempDir
    Path store;

    @BeforeEach
    void fillStore() {
        String lines = Stream.of("09:00:10", "09:01:00", "09:01:20", "09:01:30", "09:01:59", "09:03:00")
                .map(time -> Run.json("{'topic':'orders','key':'" + time + "','ts':'2026-12-25T" + time + "Z'}"))
                .collect(Collectors.joining());
        Run.importing(store, lines + Run.json("{'topic':'orders','ts':0}", "{'topic':'orders'}"))
                .succeeded();
    }

    @Test
    void showsASpikeASilenceAndAStrayRecord() {
        Run run = Run.of("timeline", "--store", store, "--bucket", "1m").succeeded();

        assertThat(run.out().lines())
                .containsExactly(
                        "1970-01-01T00:00:00Z  1 " + "█".repeat(13) + "▊",
                        "1970-01-01T00:01:00Z  0 ⋮ nothing for 57y 7d",
                        "2026-12-25T09:00:00Z  1 " + "█".repeat(13) + "▊",
                        "2026-12-25T09:01:00Z  4 " + "█".repeat(55),
                        "2026-12-25T09:02:00Z  0",
                        "2026-12-25T09:03:00Z  1 " + "█".repeat(13) + "▊");
        assertThat(run.err().lines())
                .containsExactly(
                        "7 records, 1m to a row. The peak is 4 at 2026-12-25T09:01:00Z.",
                        "Not shown: 1 record with no timestamp, or one before 1970.");
    }

    @Test
    void aWindowShowsTheSilenceAtItsEndWithinTheWidth() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Terminal narrow = new Terminal(
                InputStream.nullInputStream(), out, OutputStream.nullOutputStream(), new TerminalInfo(true, true, 30));

        Backspool.run(
                narrow,
                InstantSource.fixed(Run.NOW),
                "timeline",
                "--store",
                store.toString(),
                "--from=2026-12-25 09:01:25",
                "--to=2026-12-25 09:06",
                "--bucket=2m");

        assertThat(out.toString(UTF_8).lines())
                .containsExactly(
                        "2026-12-25T09:01:25Z  2 █████", "2026-12-25T09:02:00Z  1 ██▌", "2026-12-25T09:04:00Z  0");
    }

    @Test
    void daysBeginAtMidnightInTheZone() {
        assertThat(Run.of("timeline", "--store", store, "--bucket", "1d", "--zone", "Asia/Kolkata")
                        .out())
                .contains("2026-12-25T00:00:00+05:30  6");
    }

    @Test
    void aFilterOrALimitNarrowsTheCount() {
        assertThat(Run.of("timeline", "--store", store, "--key", "09:01:20").err())
                .startsWith("1 record,");
        assertThat(Run.of("timeline", "--store", store, "-c", "2").err()).startsWith("2 records,");
    }

    @Test
    void anEmptyWindowSaysWhatTheStoreCovers() {
        Run run = Run.of("timeline", "--store", store, "--last", "5m").succeeded();

        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("No records match. The store covers 1970-01-01T00:00:00Z");
    }

    @Test
    void aBadBucketIsRefused() {
        Run.of("timeline", "--store", store, "--bucket", "5").refused("--bucket", "not a duration");
        Run.of("timeline", "--store", store, "--bucket", "0s").refused("from 1 ms");
    }
}
