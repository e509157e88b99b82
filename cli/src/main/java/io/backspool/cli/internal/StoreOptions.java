package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.internal.config.BucketPath;
import io.backspool.model.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import picocli.CommandLine.Option;

/** The stores that a command reads. */
final class StoreOptions {
    @Option(
            names = "--store",
            paramLabel = "DIR|URL",
            converter = OptionConverters.StoreOrBucket.class,
            required = true,
            description = "A store, a bucket's URL, or a broker's log directory. Repeat it to read several as one.")
    private List<Path> stores = new ArrayList<>();

    Archive open(Terminal terminal) throws IOException {
        return open(stores, terminal);
    }

    List<Path> paths() {
        return stores;
    }

    /** Whether the finding is in a store. {@code repair} refuses a bucket and a broker's directory. */
    boolean canRepair(Finding finding) {
        return stores.stream()
                .anyMatch(store -> !(store instanceof BucketPath)
                        && finding.file().startsWith(store)
                        && Files.exists(store.resolve("backspool.properties")));
    }

    static Archive open(List<Path> stores, Terminal terminal) throws IOException {
        // A command may look at a partition more than once, and from several threads.
        Set<String> said = ConcurrentHashMap.newKeySet();
        return Archive.open(stores, warning -> {
            if (said.add(warning)) {
                terminal.warn(warning);
            }
        });
    }
}
