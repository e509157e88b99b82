package io.backspool.examples.demo;

import io.backspool.model.BadInputException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The demo's command line.
 *
 * @param store where to archive, or null for a new directory in the checkout
 */
record Options(boolean help, boolean keep, @Nullable Path store) {
    static final String USAGE = """
            Usage: bin/demo [--keep] [--store DIR]

            Archives an order stream through a real Kafka broker and Connect worker, stops
            both, replays five minutes of it from disk, and serves those to a Kafka consumer.

              --keep       leave the broker and the worker up until Ctrl-C
              --store DIR  archive into DIR, which must be new or empty; the default is
                           demo-store in the checkout, or demo-store-2 and so on if taken
            """;

    static Options parse(String... args) {
        boolean help = false;
        boolean keep = false;
        Path store = null;
        for (Iterator<String> rest = List.of(args).iterator(); rest.hasNext(); ) {
            String arg = rest.next();
            switch (arg) {
                case "-h", "--help" -> help = true;
                case "--keep" -> keep = true;
                case "--store" -> store = directory(rest.hasNext() ? rest.next() : "");
                default -> throw new BadInputException("Unknown argument " + arg + ". See bin/demo --help.");
            }
        }
        return new Options(help, keep, store);
    }

    private static Path directory(String name) {
        if (name.isEmpty() || name.startsWith("--")) {
            throw new BadInputException("--store needs a directory.");
        }
        if (name.contains("://")) {
            throw new BadInputException("--store needs a local directory, and " + name + " is a URL.");
        }
        return Path.of(name).toAbsolutePath().normalize();
    }
}
