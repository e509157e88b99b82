package io.backspool.cli.internal;

import io.backspool.Archive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The stores that a command reads. */
final class StoreOptions {
    @Option(
            names = "--store",
            paramLabel = "DIR",
            required = true,
            description = "A store. Repeat it to read several as one.")
    private List<Path> stores = new ArrayList<>();

    Archive open(Terminal terminal) throws IOException {
        return Archive.open(stores, terminal::warn);
    }
}
