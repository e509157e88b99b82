package io.backspool.cli.internal;

import java.time.ZoneId;
import java.time.ZoneOffset;
import picocli.CommandLine.Option;

/** The time zone in which a command reads and prints times. */
final class ZoneOption {
    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description =
                    "The zone of times that are printed, or given with no offset, such as Europe/Berlin. Default: UTC.")
    private ZoneId zone = ZoneOffset.UTC;

    ZoneId zone() {
        return zone;
    }
}
