package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.DiskFile;
import io.backspool.internal.io.SendableFile;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.IndexFile;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCache;
import io.backspool.internal.segment.SegmentFileNames;
import io.backspool.internal.segment.SegmentSource;
import io.backspool.internal.segment.StaleSegmentException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@link SegmentSource} of one generation in a local store, which takes its snapshots. It takes no lock and writes
 * nothing, and each snapshot reads only what has changed since the last. Thread-safe.
 */
public final class LogReader implements SegmentSource {
    private final GenerationDirectory directory;
    private final SegmentCache cache;

    private @Nullable Manifest manifest;
    private @Nullable LogSnapshot snapshot;

    /** While the directory has this stamp and these files have these lengths, the snapshot is current. */
    private long stamp = Disk.NO_STAMP;

    private final Map<Path, Long> growing = new HashMap<>();

    /** A reader that has read nothing yet. */
    public LogReader(GenerationDirectory directory, SegmentCache cache) {
        this.directory = directory;
        this.cache = cache;
    }

    @Override
    public GenerationDirectory location() {
        return directory;
    }

    @Override
    public void readLog(Segment segment, ByteBuffer target, long position) throws IOException {
        cache.readLog(this, segment, () -> openLog(segment), target, position);
    }

    private DiskFile openLog(Segment segment) throws IOException {
        DiskFile file;
        try {
            file = directory.openLog(segment);
        } catch (NoSuchFileException e) {
            StaleSegmentException.requireListed(this, segment);
            throw e;
        }
        return SegmentCache.ifListed(this, segment, file);
    }

    /** Opens a segment's log for the caller alone, who closes it. */
    public SendableFile openToSend(Segment segment) throws IOException {
        return SegmentCache.ifListed(this, segment, directory.openLogToSend(segment));
    }

    @Override
    public IndexFile openIndex(Segment segment, String suffix) throws IOException {
        return directory.openIndex(segment, suffix);
    }

    @Override
    public Optional<String> topicId() throws IOException {
        return TopicIdLabel.read(directory).map(TopicIdLabel::id);
    }

    @Override
    public long nextOffset(long lastOffset) throws IOException {
        return SourceFile.nextOffset(directory, lastOffset);
    }

    @Override
    public long size(Segment segment, String suffix) throws IOException {
        return directory.size(segment, suffix);
    }

    @Override
    public long expiredIn(String bucketUrl) {
        try {
            return UploadState.read(directory, bucketUrl).expiredBelow();
        } catch (IOException e) {
            // A reader then warns of more than the bucket still has.
            return 0;
        }
    }

    @Override
    public boolean isComplete(Segment segment) throws IOException {
        return directory.size(segment, SegmentFileNames.LOG) >= segment.logBytes();
    }

    /** What the directory holds now. */
    public synchronized LogSnapshot snapshot() throws IOException {
        long now = directory.disk().stamp(directory.path());
        if (snapshot != null && now != Disk.NO_STAMP && now == stamp && hasNotGrown()) {
            return snapshot;
        }
        stamp = Disk.NO_STAMP;
        LogSnapshot found = refresh();
        stamp = now;
        return found;
    }

    private boolean hasNotGrown() throws IOException {
        for (Map.Entry<Path, Long> file : growing.entrySet()) {
            if (directory.disk().size(file.getKey()) != file.getValue()) {
                return false;
            }
        }
        return true;
    }

    private LogSnapshot refresh() throws IOException {
        Manifest current = Manifest.read(directory, manifest);
        while (true) {
            boolean sameFile = snapshot != null && isSameFile(current, manifest);
            LogSnapshot found = discover(current, sameFile ? snapshot : null);
            // The logs were read by name. They were the right ones if no segment has been replaced meanwhile.
            Manifest after = Manifest.read(directory, current);
            if (isSameFile(current, after)) {
                if (snapshot != null && !sameFile) {
                    cache.retain(
                            directory,
                            found.segments().stream().map(Segment::id).collect(Collectors.toSet()));
                }
                manifest = current;
                snapshot = found;
                return found;
            }
            current = after;
        }
    }

    /** What is wrong with the manifest, apart from what it says of the segments. */
    public synchronized Optional<String> manifestProblem() throws IOException {
        if (!snapshot().manifestWarnings().isEmpty()) {
            return Optional.of(
                    manifest == null
                            ? directory.manifest() + " is missing or damaged."
                            : directory.manifest()
                                    + (manifest.outdated()
                                            ? " is older than the logs beside it."
                                            : " has lost entries."));
        }
        Manifest first = manifest;
        if (first == null) {
            boolean exists = directory.disk().size(directory.manifest()) != Disk.ABSENT;
            return exists && Manifest.read(directory, null) == null
                    ? Optional.of(directory.manifest() + " is damaged.")
                    : Optional.empty();
        }
        // An entry that a writer was just appending is whole at the second read.
        Manifest second = Manifest.read(directory, first);
        return second != null
                        && isSameFile(first, second)
                        && second.validBytes() == first.validBytes()
                        && first.validBytes() < first.fileBytes()
                ? Optional.of(directory.manifest() + " has a torn or damaged entry at byte " + first.validBytes() + ".")
                : Optional.empty();
    }

    private static boolean isSameFile(@Nullable Manifest one, @Nullable Manifest other) {
        return one == null ? other == null : (other != null && one.nonce() == other.nonce());
    }

    private LogSnapshot discover(@Nullable Manifest current, @Nullable LogSnapshot earlier) throws IOException {
        // With no current manifest there is no writer, so the logs stay as they were, unless they are being put back
        // or deleted.
        if ((current == null || current.outdated()) && earlier != null && hasLastLog(earlier)) {
            return earlier;
        }
        SegmentDiscovery discovery = current == null || current.outdated()
                ? SegmentDiscovery.of(directory, current, 0)
                : SegmentDiscovery.after(directory, withScannedTail(hinted(current), earlier), 0);
        growing.clear();
        if (current != null) {
            growing.put(directory.manifest(), current.fileBytes());
            discovery.scans().stream()
                    .filter(scan -> scan.fileBytes() != Disk.ABSENT)
                    .forEach(scan -> growing.put(directory.log(scan.segment()), scan.fileBytes()));
        }
        ManifestState state = discovery.state();
        if (discovery.isFromListing()) {
            // Nothing says which records were synced, so a bad batch among them counts as damage.
            state = state.withPoint(state.point().at(state.lastOffset(), null));
        }
        return new LogSnapshot(this, state, discovery.warnings(), this::snapshot);
    }

    private boolean hasLastLog(LogSnapshot earlier) throws IOException {
        List<Segment> segments = earlier.segments();
        return !segments.isEmpty()
                && directory.size(segments.get(segments.size() - 1), SegmentFileNames.LOG) != Disk.ABSENT;
    }

    /** A hint describes bytes in the page cache. They may be gone after a reboot, or absent from a copy. */
    private ManifestState hinted(Manifest current) throws IOException {
        List<Segment> trusted = new ArrayList<>();
        if (current.bootId() == directory.disk().bootId()) {
            for (Segment hint : current.hints()) {
                if (directory.disk().size(directory.log(hint)) < hint.logBytes()) {
                    break;
                }
                trusted.add(hint);
            }
        }
        return current.state().advancedBy(trusted);
    }

    /** Adds what an earlier snapshot found in the logs, so that it is not read again. */
    private static ManifestState withScannedTail(ManifestState known, @Nullable LogSnapshot earlier) {
        if (earlier == null
                || !earlier.manifestWarnings().isEmpty()
                || earlier.state().lastOffset() <= known.lastOffset()) {
            return known;
        }
        List<Segment> seen = earlier.segments();
        List<Segment> found = new ArrayList<>(seen.subList(earlier.indexOf(known.lastOffset() + 1), seen.size()));
        known.active()
                .filter(active -> active.baseOffset() == found.get(0).baseOffset())
                .ifPresent(active -> found.set(0, active.grownTo(found.get(0).span(), active.lastAppendMillis())));
        return known.advancedBy(found);
    }

    @Override
    public synchronized boolean lists(Segment segment) throws IOException {
        LogSnapshot latest = snapshot;
        if (latest == null || !isSameFile(Manifest.read(directory, manifest), manifest)) {
            stamp = Disk.NO_STAMP;
            latest = snapshot();
        }
        List<Segment> segments = latest.segments();
        int index = latest.indexOf(segment.baseOffset());
        return index < segments.size() && segments.get(index).id() == segment.id();
    }
}
