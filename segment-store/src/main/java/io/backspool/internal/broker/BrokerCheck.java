package io.backspool.internal.broker;

import io.backspool.internal.broker.BrokerLog.LogFile;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.RecordCursor;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.model.Damage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The result of verifying every batch, record and index of a broker's partition.
 *
 * @param indexProblems the first problem of each index, by the log that it belongs to
 * @param records the valid records, committed or not
 */
public record BrokerCheck(
        GenerationDirectory directory,
        List<Damage> damage,
        List<Map.Entry<Path, String>> indexProblems,
        long segments,
        long records,
        long bytes) {
    /** Checks one index against its log. */
    @FunctionalInterface
    public interface IndexVerifier {
        /** What is wrong with the first entry that the log contradicts, if any is. */
        Optional<String> firstProblem(Disk disk, Path index, Path log, long baseOffset) throws IOException;
    }

    static BrokerCheck of(
            BrokerLogSnapshot uncommitted, SegmentCache cache, IndexVerifier indexes, Consumer<String> warnings)
            throws IOException {
        BrokerLog log = uncommitted.log;
        Disk disk = log.directory().disk();
        List<String> messages = new ArrayList<>(uncommitted.warnings(ReadBounds.ALL));
        List<Damage> damage;
        long records = 0;
        try (ReadContext context = new ReadContext(cache, messages::add, true);
                RecordCursor cursor = uncommitted.cursor(context, ReadBounds.ALL)) {
            while (cursor.next()) {
                records++;
            }
            damage = context.damage();
        }
        damage.forEach(found -> messages.remove(found.toString()));
        messages.stream().distinct().forEach(warnings);
        List<Map.Entry<Path, String>> indexProblems = new ArrayList<>();
        for (LogFile file : log.logs()) {
            for (String suffix : BrokerIndexes.SUFFIXES) {
                Path index = log.directory().file(file.baseOffset(), suffix);
                // A broker rebuilds a missing index, so that is no problem.
                if (disk.size(index) != Disk.ABSENT) {
                    indexes.firstProblem(disk, index, log.path(file), file.baseOffset())
                            .map(problem -> index + " has an entry that its log contradicts (" + problem + ").")
                            .ifPresent(problem -> indexProblems.add(Map.entry(log.path(file), problem)));
                }
            }
        }
        return new BrokerCheck(log.directory(), damage, indexProblems, log.segments(), records, log.bytes());
    }
}
