package io.backspool.examples.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;

/** Prints the records of one topic between two times. */
public final class ReplayWindow {
    private ReplayWindow() {}

    /** Takes a store, a topic, and the start and end of the window, such as {@code 2025-11-28T14:32:00Z}. */
    public static void main(String[] args) throws IOException {
        if (args.length != 4) {
            System.err.println("Usage: ReplayWindow STORE TOPIC FROM TO");
            System.exit(2);
        }
        Query window = Query.topics(args[1]).from(Instant.parse(args[2])).to(Instant.parse(args[3]));
        try (Archive archive = Archive.open(Path.of(args[0]));
                Replay replay = archive.replay(window)) {
            for (ArchivedRecord record : replay) {
                byte[] value = record.value();
                String text = value == null ? "(tombstone)" : new String(value, UTF_8);
                System.out.println(Instant.ofEpochMilli(record.timestamp()) + " " + text);
            }
        }
    }
}
