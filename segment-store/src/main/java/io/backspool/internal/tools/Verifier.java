package io.backspool.internal.tools;

import io.backspool.internal.broker.BrokerCheck;
import io.backspool.internal.broker.BrokerDirectory;
import io.backspool.internal.config.BucketPath;
import io.backspool.internal.io.Closeables;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoRunnable;
import io.backspool.internal.log.LogReader;
import io.backspool.internal.log.LogSnapshot;
import io.backspool.internal.log.SourceFile;
import io.backspool.internal.log.StoreDirectory;
import io.backspool.internal.log.TopicPartition;
import io.backspool.internal.remote.BucketSource;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.ReadBounds;
import io.backspool.internal.segment.ReadContext;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.internal.segment.SegmentCheck;
import io.backspool.internal.segment.SegmentSource;
import io.backspool.internal.segment.StaleSegmentException;
import io.backspool.model.Finding;
import io.backspool.model.Isolation;
import io.backspool.model.Progress;
import io.backspool.model.Verification;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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

    /** Checks each store or bucket in turn. Progress is in bytes of logs. */
    public static Verification verify(Disk disk, List<Path> stores, Consumer<String> warnings, Progress progress)
            throws IOException {
        Verifier verifier = new Verifier(warnings, progress);
        // Caches of its own, because a file that is still open or mapped would hide that it has been deleted.
        List<Closeable> buckets = new ArrayList<>();
        try (SegmentCache cache = new SegmentCache();
                ReadContext context = new ReadContext(cache, warnings, true)) {
            List<IoRunnable> checks = new ArrayList<>();
            for (Path store : stores) {
                if (store instanceof BucketPath path) {
                    BucketSource bucket = BucketSource.open(path.address());
                    buckets.add(bucket);
                    bucket.findLostPartitions();
                    verifier.plan(context, bucket, checks);
                } else if (StoreDirectory.isBrokers(disk, store)) {
                    for (BrokerCheck check : new BrokerDirectory(disk, store, cache, warnings).check()) {
                        verifier.add(check);
                    }
                } else {
                    verifier.plan(context, new StoreDirectory(disk, store), checks);
                }
            }
            for (IoRunnable check : checks) {
                check.run();
            }
        } finally {
            Closeables.closeAll(buckets);
        }
        return new Result(List.copyOf(verifier.findings), verifier.segments, verifier.records, verifier.bytes);
    }

    private void plan(ReadContext context, StoreDirectory store, List<IoRunnable> checks) throws IOException {
        for (TopicPartition partition : store.partitions()) {
            for (GenerationDirectory generation : store.generations(partition)) {
                LogReader log = new LogReader(generation, context.cache());
                expect(log.snapshot());
                checks.add(() -> check(context, log));
            }
        }
    }

    private void plan(ReadContext context, BucketSource bucket, List<IoRunnable> checks) throws IOException {
        List<TopicPartition> partitions = bucket.partitions();
        bucket.prefetch(partitions);
        for (TopicPartition partition : partitions) {
            Set<String> reported = new HashSet<>();
            for (LogSnapshot log : bucket.snapshots(partition, Isolation.READ_COMMITTED)) {
                expect(log);
                log.warnings(ReadBounds.ALL).stream()
                        .filter(reported::add)
                        .forEach(problem -> findings.add(new VerificationFinding(
                                log.location(),
                                Finding.Kind.DIRECTORY,
                                log.location().path(),
                                problem)));
                checks.add(() -> check(context, log));
            }
        }
    }

    private void expect(LogSnapshot log) {
        logBytes += log.segments().stream().mapToLong(Segment::logBytes).sum();
    }

    private void check(ReadContext context, LogReader log) throws IOException {
        GenerationDirectory directory = log.location();
        LogSnapshot view = log.snapshot();
        if (!view.isDeleted()) {
            log.manifestProblem()
                    .ifPresent(problem -> findings.add(
                            new VerificationFinding(directory, Finding.Kind.MANIFEST, directory.manifest(), problem)));
            if (SourceFile.TOPIC_ID.isCorrupt(directory)) {
                Path file = SourceFile.TOPIC_ID.path(directory);
                findings.add(new VerificationFinding(
                        directory, Finding.Kind.TOPIC_ID, file, file + " is corrupt, so the topic's ID is not known."));
            }
        }
        check(context, view);
    }

    private void check(ReadContext context, LogSnapshot log) throws IOException {
        LogLocation location = log.location();
        if (log.isDeleted()) {
            findings.add(VerificationFinding.ofDeletion(location));
            return;
        }
        log.state().notes().forEach(note -> warnings.accept(location + " has " + note + "."));
        LogSnapshot view = log;
        SegmentSource source = view.sourceFor(context, ReadBounds.ALL);
        try {
            for (long offset = 0;
                    offset < log.endOffset()
                            && view.indexOf(offset) < view.segments().size(); ) {
                Segment segment = view.segments().get(view.indexOf(offset));
                try {
                    check(context, source, segment, view.state().point().lastOffset());
                    offset = segment.lastOffset() + 1;
                } catch (StaleSegmentException e) {
                    view = view.latest();
                    source.release();
                    source = view.sourceFor(context, ReadBounds.offsets(offset, Long.MAX_VALUE));
                }
            }
        } finally {
            source.release();
        }
    }

    private void check(ReadContext context, SegmentSource source, Segment segment, long durableOffset)
            throws IOException {
        SegmentCheck check =
                new SegmentCheck(context, source, segment).run((buffer, batch) -> advance(batch.sizeBytes()));
        if (!check.isValid() && source.discard(segment)) {
            check = new SegmentCheck(context, source, segment).run((buffer, batch) -> {});
        }
        findings.addAll(VerificationFinding.ofSegment(source.location(), segment, check, durableOffset));
        segments++;
        records += check.found().recordCount();
        bytes += segment.storedBytes();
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
