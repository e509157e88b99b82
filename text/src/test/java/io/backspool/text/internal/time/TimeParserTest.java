package io.backspool.text.internal.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.BadInputException;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeParserTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    private final TimeParser parser = new TimeParser(BERLIN, Instant.parse("2026-12-25T10:00:00Z"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2026-12-25T09:30:15Z          | 2026-12-25T09:30:15Z
            2026-12-25 09:30              | 2026-12-25T08:30:00Z
            2026-12-25 09:30:15,25        | 2026-12-25T08:30:15.250Z
            2026-12-25T09:30:15.123456Z   | 2026-12-25T09:30:15.123456Z
            2026-12-25T09:30+05:30        | 2026-12-25T04:00:00Z
            2026-12-25 09:30:00 -0800     | 2026-12-25T17:30:00Z
            2026-12-25 9:30 UTC           | 2026-12-25T09:30:00Z
            20261225T093015Z              | 2026-12-25T09:30:15Z
            2026-12-25                    | 2026-12-24T23:00:00Z
            2026-10-25T02:30+01:00        | 2026-10-25T01:30:00Z
            [2026-12-25 09:30:15,250]     | 2026-12-25T08:30:15.250Z
            2026/12/25 09:30:15           | 2026-12-25T08:30:15Z
            2026-12-25T09:30:15+01:00[Europe/Berlin] | 2026-12-25T08:30:15Z
            2026-12-25 09:30:15.25 -0500 EST | 2026-12-25T14:30:15.250Z
            2026-12-25 09:30 Asia/Tokyo   | 2026-12-25T00:30:00Z
            2026-12-25 09:30 GMT+5:30     | 2026-12-25T04:00:00Z
            "2026-12-25t09:30:15z"        | 2026-12-25T09:30:15Z
            25 Dec 2026 09:30:15,250      | 2026-12-25T08:30:15.250Z
            25-Dec-2026 09:30:15.250      | 2026-12-25T08:30:15.250Z
            Dec 25 09:30:15               | 2026-12-25T08:30:15Z
            [25/Dec/2026:09:30:15 -0700]  | 2026-12-25T16:30:15Z
            [Fri Dec 25 09:30:15.250000 2026] | 2026-12-25T08:30:15.250Z
            Fri, 25 Dec 2026 09:30:15 +0000 | 2026-12-25T09:30:15Z
            Fri, 25 Dec 2026 09:30:15 GMT | 2026-12-25T09:30:15Z
            Fri Dec 25 09:30:15 UTC 2026  | 2026-12-25T09:30:15Z
            Fri Dec 25 09:30:15 PM CET 2026 | 2026-12-25T20:30:15Z
            Fri 25 Dec 2026 12:30:15 AM UTC | 2026-12-25T00:30:15Z
            Fri Dec 25 09:30:15 2026 -0100 | 2026-12-25T10:30:15Z
            Fri Dec 25 2026 09:30:15 GMT+0200 (Eastern European Standard Time) | 2026-12-25T07:30:15Z
            Dec 25, 2026 @ 09:30:15.250   | 2026-12-25T08:30:15.250Z
            December 25th 2026, 09:30:15.250 | 2026-12-25T08:30:15.250Z
            Dec 25, 2026, 12:30:15\u202fPM | 2026-12-25T11:30:15Z
            now-6h                        | 2026-12-25T04:00:00Z
            Dec  5 09:30:15               | 2026-12-05T08:30:15Z
            Dec 31 09:30:15               | 2025-12-31T08:30:15Z
            Feb 29 09:30:15               | 2024-02-29T08:30:15Z
            2026-10-25 02:30 CEST         | 2026-10-25T00:30:00Z
            2026-10-25 02:30 CET          | 2026-10-25T01:30:00Z
            CreateTime:1766653200000      | 2025-12-25T09:00:00Z
            @1766653200                   | 2025-12-25T09:00:00Z
            now                           | 2026-12-25T10:00:00Z
            15m ago                       | 2026-12-25T09:45:00Z
            1h30m ago                     | 2026-12-25T08:30:00Z
            1.5 days ago                  | 2026-12-23T22:00:00Z
            200                           | 1970-01-01T00:00:00.200Z
            1766653200000                 | 2025-12-25T09:00:00Z
            1766653200s                   | 2025-12-25T09:00:00Z
            1766653200.25s                | 2025-12-25T09:00:00.250Z
            1766653200000001us            | 2025-12-25T09:00:00.000001Z
            1766653200000000000ns         | 2025-12-25T09:00:00Z
            """)
    void readsEachSpellingAndWhatItPrints(String text, Instant time) {
        assertThat(parser.parseOption(text)).isEqualTo(time);
        assertThat(parser.parseOption(new TimePrinter(BERLIN).print(time))).isEqualTo(time);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            03/04/2026                    | ambiguous
            20261225                      | Add a unit
            17666532000                   | Add a unit
            17666532000000                | Add a unit
            30s                           | 30s ago
            2026-10-25 02:30              | 2026-10-25T02:30+02:00 for the first
            2026-03-29 02:30              | skips it
            2026-02-30                    | not a valid time
            2026-12-25T25:00              | not a valid time
            2026-12-25 09:30 EST          | --zone America/New_York
            Thu, 25 Dec 2026 09:30 GMT    | is a Friday
            Dec 25, 2026 13:30 PM         | from 1 to 12
            Feb 30 09:30:15               | not a valid time
            2026-12-25 09:30 Mars/Olympus | not a valid time
            [1766653200]                  | Add a unit
            09:30                         | 2026-12-25 09:30
            now-1d/d                      | not a time
            1M ago                        | not a duration
            999999999999999999w ago       | too long
            99999999999999999s            | out of range
            ''                            | not a time
            """)
    void refusesWhatIsAmbiguousOrImpossible(String text, String reason) {
        assertThatThrownBy(() -> parser.parseOption(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aTimeToBeStoredNeedsItsYear() {
        assertThatThrownBy(() -> parser.parse("Dec 25 09:30:15")).hasMessageContaining("has no year");
    }
}
