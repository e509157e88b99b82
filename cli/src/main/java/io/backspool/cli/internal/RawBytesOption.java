package io.backspool.cli.internal;

import picocli.CommandLine.Option;

/** The option of the commands that read JSON Lines, for kcat's way of printing binary data. */
final class RawBytesOption {
    @Option(
            names = "--raw-bytes",
            description = "Take the bytes in the file's strings as they are, as kcat -J prints binary data.")
    private boolean set;

    boolean isSet() {
        return set;
    }
}
