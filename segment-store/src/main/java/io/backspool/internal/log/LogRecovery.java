package io.backspool.internal.log;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.AppendFiles;
import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.FileCopy;
import io.backspool.internal.record.CorruptBatchException;
import io.backspool.internal.record.RecordFingerprint;
import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexBuilder;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentFileNames;
import io.backspool.internal.segment.TailScan;
import io.backspool.spi.IndexFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Recovers a log for its next writer: afterwards all is durable and listed, whatever stopped the last one. It may
 * itself be stopped anywhere: until its commit, it destroys only bytes that follow the last valid batch.
 */
final class LogRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(LogRecovery.class);

    private final AppendFiles files;
    private final Disk disk;
    private final GenerationDirectory directory;
    private final IndexFormat format;

    LogRecovery(AppendFiles files, GenerationDirectory directory, IndexFormat format) {
        this.files = files;
        this.disk = files.disk();
        this.directory = directory;
        this.format = format;
    }

    /** Recovers the directory, whose lock the caller holds. An active segment is left ready to resume in the format. */
    ManifestWriter run(long nowMillis) throws IOException {
        List<String> names = directory.names();
        Manifest manifest = Manifest.readLocked(directory, names);
        SegmentDiscovery discovery = SegmentDiscovery.of(directory, manifest, () -> names, nowMillis);
        discovery.warnings().forEach(LOG::warn);
        if (discovery.state().isDeleted()) {
            LOG.warn("{} Offsets below the next record will be noted as a gap", DamagedRange.ofDeletion(directory));
        }
        if (manifest == null) {
            createDirectory();
        }
        List<SegmentFileNames.Parsed> listing = SegmentFileNames.parseAll(names);
        ManifestState found =
                syncLogs(manifest == null || manifest.outdated() ? ManifestState.EMPTY : manifest.state(), discovery);
        PendingFileOperations pendingFiles =
                new PendingFileOperations(directory, new ManifestRevision(directory, found, names));
        pendingFiles.inherit(found, listing);
        if (!discovery.isFromListing()) {
            pendingFiles.dropSupersededIndexes(found.segments(), listing);
        }
        pendingFiles.dropUnlistedIndexes(listing);
        ManifestState next = found.withSegments(reindex(found.segments(), discovery));
        if (!listing.isEmpty()) {
            disk.syncDirectory(directory.path());
        }
        ManifestWriter writer = new ManifestWriter(files, directory, found, pendingFiles);
        writer.commit(next);
        removeStrayFiles(listing, next.nextBase());
        directory.expected().attempt(() -> directory.expected().add(directory));
        return writer;
    }

    /** A manifest is the sign that the directory itself is durable, so this comes before the first one. */
    private void createDirectory() throws IOException {
        // A generation that was deleted has no directory.
        disk.createDirectory(directory.path());
        disk.syncDirectory(requireNonNull(directory.path().toAbsolutePath().getParent()));
    }

    /** Makes the batches past the recovery point durable, and truncates what is torn. */
    private ManifestState syncLogs(ManifestState known, SegmentDiscovery discovery) throws IOException {
        RecoveryPoint point = discovery.state().point();
        Optional<Segment> active = known.active();
        for (TailScan scan : discovery.scans()) {
            Segment segment = scan.segment();
            long durable = active.filter(was -> was.id() == segment.id())
                    .map(Segment::logBytes)
                    .orElse(0L);
            boolean torn = scan.hasTrailingBytes() && !discovery.isFromListing();
            if (torn || segment.logBytes() > durable) {
                syncLog(scan, durable, torn);
                if (!discovery.isFromListing()) {
                    checkSynced(segment, durable > 0 ? active.orElseThrow() : Segment.empty(segment.baseOffset(), 0));
                }
            }
            RecordFingerprint last = scan.last();
            if (last != null && last.offset() > point.lastOffset()) {
                point = point.at(last.offset(), last);
            }
        }
        return discovery
                .state()
                .withPoint(point)
                .withNextBase(Math.max(point.lastOffset(), discovery.state().lastOffset()) + 1);
    }

    private void syncLog(TailScan scan, long durableBytes, boolean torn) throws IOException {
        Path log = directory.log(scan.segment());
        long end = scan.segment().logBytes();
        try (DiskFile file = disk.openToWrite(log)) {
            if (torn) {
                LOG.warn(
                        "{} ends in a torn write. Cutting the {} bytes from byte {} on",
                        log,
                        scan.fileBytes() - end,
                        end);
                file.truncate(end);
            }
            // After a failed fsync the kernel may show these pages as clean, and never write them unless they change.
            FileCopy.durably(file, file, durableBytes, end);
        }
    }

    /** Pages that failed to be written may leave the cache after the scan, and then the copy has rewritten garbage. */
    private void checkSynced(Segment segment, Segment durable) throws IOException {
        if (TailScan.ofTail(directory, durable, 0).segment().logBytes() < segment.logBytes()) {
            throw new IOException(directory.log(segment) + " changed during its recovery, so the disk has lost a write."
                    + " The next recovery cuts it off. See the kernel's log.");
        }
    }

    /** Stages new indexes for each segment that grew past the recovery point, and for an active one that needs them. */
    private List<Segment> reindex(List<Segment> segments, SegmentDiscovery discovery) throws IOException {
        Map<Long, TailScan> scans = new HashMap<>();
        discovery.scans().forEach(scan -> scans.put(scan.segment().id(), scan));
        List<Segment> result = new ArrayList<>();
        for (Segment segment : segments) {
            TailScan scan = scans.get(segment.id());
            result.add(scan == null ? segment : reindex(segment, scan));
        }
        return result;
    }

    private Segment reindex(Segment segment, TailScan scan) throws IOException {
        if (scan.fileBytes() < segment.logBytes()) {
            return sealDamaged(
                    segment, scan.fileBytes() == Disk.ABSENT ? "the file is missing" : "the log ends too soon");
        }
        boolean current = scan.last() == null
                && !segment.sealed()
                && segment.indexes().format().equals(format.name());
        if (current && IndexBuilder.areValid(directory, segment)) {
            return segment;
        }
        try {
            return IndexBuilder.rebuild(files, directory, segment, format);
        } catch (CorruptBatchException e) {
            return sealDamaged(segment, e.reason());
        }
    }

    private Segment sealDamaged(Segment segment, String reason) {
        warnOfDamage(directory, segment, reason);
        return segment.asSealed();
    }

    /** Logs that a segment is sealed because it is damaged. */
    static void warnOfDamage(GenerationDirectory directory, Segment segment, String reason) {
        LOG.warn(
                "{} is damaged ({}) within offsets {} to {}. Nothing more is appended to it",
                directory.log(segment),
                reason,
                segment.baseOffset(),
                segment.lastOffset());
    }

    /** Removes files whose names are yet to be used. They are left by a crash after a torn write and a roll. */
    private void removeStrayFiles(List<SegmentFileNames.Parsed> listing, long nextBase) throws IOException {
        boolean changed = false;
        for (SegmentFileNames.Parsed file : listing) {
            if (file.baseOffset() >= nextBase && file.stagedId().isEmpty()) {
                Path path = directory.path().resolve(file.name());
                if (file.isLog() && disk.size(path) > 0) {
                    Path aside = directory.path().resolve(file.name() + ".stray-" + UUID.randomUUID());
                    LOG.warn("{} does not follow from the segments before it, and is set aside as {}", path, aside);
                    disk.rename(path, aside);
                } else {
                    disk.delete(path);
                }
                changed = true;
            }
        }
        if (changed) {
            // If such a log came back after a crash, new records might end just where it starts.
            disk.syncDirectory(directory.path());
        }
    }
}
