package io.backspool.internal.broker;

import io.backspool.internal.broker.BrokerLog.LogFile;
import io.backspool.internal.disk.Disk;
import io.backspool.internal.dump.FileDump;
import io.backspool.internal.reader.Cursor;
import io.backspool.internal.segment.Bounds;
import io.backspool.internal.segment.LogDirectory;
import io.backspool.internal.segment.Reading;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Damage;
import io.backspool.model.DumpEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What a check of every batch, record and index of a broker's partition found.
 *
 * @param indexProblems the first problem of each index, by the log that it belongs to
 * @param records the sound records, committed or not
 */
public record BrokerCheck(
        LogDirectory directory,
        List<Damage> damage,
        List<Map.Entry<Path, String>> indexProblems,
        long segments,
        long records,
        long bytes) {
    static BrokerCheck of(BrokerSnapshot uncommitted, SegmentCache cache, Consumer<String> warnings)
            throws IOException {
        BrokerLog log = uncommitted.log();
        List<String> said = new ArrayList<>(uncommitted.warnings(Bounds.ALL));
        List<Damage> damage;
        long records = 0;
        try (Reading reading = new Reading(cache, said::add, true);
                Cursor cursor = uncommitted.cursor(reading, Bounds.ALL)) {
            while (cursor.next()) {
                records++;
            }
            damage = reading.damage();
        }
        damage.forEach(found -> said.remove(found.toString()));
        said.stream().distinct().forEach(warnings);
        List<Map.Entry<Path, String>> indexProblems = new ArrayList<>();
        for (LogFile file : log.logs()) {
            for (String suffix : BrokerIndexes.SUFFIXES) {
                problemOf(log.directory(), log.directory().file(file.baseOffset(), suffix))
                        .ifPresent(problem -> indexProblems.add(Map.entry(log.path(file), problem)));
            }
        }
        return new BrokerCheck(log.directory(), damage, indexProblems, log.segments(), records, log.bytes());
    }

    /** A broker rebuilds a missing index, so that is no problem. Nor can an index be blamed for a bad log. */
    private static Optional<String> problemOf(LogDirectory directory, Path index) throws IOException {
        if (directory.disk().size(index) == Disk.ABSENT) {
            return Optional.empty();
        }
        List<DumpEntry> first = new ArrayList<>();
        FileDump.read(directory.disk(), index, entry -> {
            if (first.isEmpty() && entry.problem().isPresent()) {
                first.add(entry);
            }
        });
        return first.stream()
                .filter(entry -> !entry.kind().equals("log"))
                .findFirst()
                .flatMap(DumpEntry::problem)
                .map(problem -> index + " has an entry that its log contradicts (" + problem + ").");
    }
}
