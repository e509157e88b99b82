package io.backspool.internal.tools;

import io.backspool.internal.broker.BrokerCheck;
import io.backspool.internal.broker.BrokerDirectory;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.SourceFile;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.internal.segment.SegmentCheck;
import io.backspool.internal.segment.StaleSegmentException;
import io.backspool.model.Finding;
import io.backspool.model.Progress;
import io.backspool.model.Verification;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Checks every file of some stores, for {@code verify}. Like any reader it takes no lock and writes nothing. */
public final class Verifier {
    private final Consumer<String> warnings;
    private final Progress progress;
    private final List<Finding> findings = new ArrayList<>();
    private long segments;
    private long records;
    private long bytes;
    private long logBytesRead;
    private long logBytes;

    private Verifier(Consumer<String> warnings, Progress progress) {
        this.progress = progress;
        this.warnings = warnings;
    }

    /** Checks each store in turn. Progress is in bytes of logs. */
    public static Verification verify(List<StoreDirectory> stores, Consumer<String> warnings, Progress progress)
            throws IOException {
        Verifier verifier = new Verifier(warnings, progress);
        // A cache of its own, because a file that is still open or mapped would hide that it has been deleted.
        try (SegmentCache cache = new SegmentCache();
                ReadContext context = new ReadContext(cache, warnings, true)) {
            List<LogReader> logs = new ArrayList<>();
            for (StoreDirectory store : stores) {
                if (StoreDirectory.isBrokers(store.disk(), store.path())) {
                    for (BrokerCheck check : new BrokerDirectory(store.disk(), store.path(), cache, warnings).check()) {
                        verifier.add(check);
                    }
                    continue;
                }
                for (TopicPartition partition : store.partitions()) {
                    for (GenerationDirectory generation : store.generations(partition)) {
                        logs.add(new LogReader(generation, cache));
                    }
                }
            }
            for (LogReader log : logs) {
                verifier.logBytes += log.snapshot().segments().stream()
                        .mapToLong(Segment::logBytes)
                        .sum();
            }
            for (LogReader log : logs) {
                verifier.check(context, log);
            }
        }
        return new Result(List.copyOf(verifier.findings), verifier.segments, verifier.records, verifier.bytes);
    }

    private void check(ReadContext context, LogReader log) throws IOException {
        GenerationDirectory directory = log.location();
        LogSnapshot view = log.snapshot();
        if (view.state().isDeleted()) {
            findings.add(VerificationFinding.ofDeletion(directory));
            return;
        }
        log.manifestProblem()
                .ifPresent(problem -> findings.add(
                        new VerificationFinding(directory, Finding.Kind.MANIFEST, directory.manifest(), problem)));
        if (SourceFile.TOPIC_ID.isCorrupt(directory)) {
            Path file = SourceFile.TOPIC_ID.path(directory);
            findings.add(new VerificationFinding(
                    directory, Finding.Kind.TOPIC_ID, file, file + " is corrupt, so the topic's ID is not known."));
        }
        view.state().notes().forEach(note -> warnings.accept(directory + " has " + note + "."));
        long end = view.state().lastOffset();
        for (long offset = 0;
                offset <= end && view.indexOf(offset) < view.segments().size(); ) {
            Segment segment = view.segments().get(view.indexOf(offset));
            try {
                SegmentCheck check = new SegmentCheck(context, directory, log, segment)
                        .run((buffer, batch) -> advance(batch.sizeBytes()));
                findings.addAll(VerificationFinding.ofSegment(
                        directory, segment, check, view.state().point().lastOffset()));
                segments++;
                records += check.found().recordCount();
                bytes += segment.storedBytes();
                offset = segment.lastOffset() + 1;
            } catch (StaleSegmentException e) {
                view = log.snapshot();
            }
        }
    }

    private void advance(long batchBytes) {
        logBytesRead += batchBytes;
        // A live store grows while it is checked.
        progress.update(logBytesRead, Math.max(logBytesRead, logBytes));
    }

    private void add(BrokerCheck check) throws IOException {
        findings.addAll(VerificationFinding.ofBroker(check));
        segments += check.segments();
        records += check.records();
        bytes += check.bytes();
    }

    private record Result(List<Finding> findings, long segments, long records, long bytes) implements Verification {}
}
