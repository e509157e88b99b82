package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.IoCallable;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentFileNames;
import io.backspool.internal.segment.TailScan;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the batches and segments that a manifest does not list yet, for readers and recovery. It changes nothing. */
public final class SegmentDiscovery {
    private final GenerationDirectory directory;
    private final IoCallable<List<String>> names;
    private final long nowMillis;
    private final List<TailScan> scans = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private ManifestState state = ManifestState.EMPTY;
    private boolean fromListing;

    private SegmentDiscovery(GenerationDirectory directory, IoCallable<List<String>> names, long nowMillis) {
        this.directory = directory;
        this.names = names;
        this.nowMillis = nowMillis;
    }

    /** Goes by a directory's manifest if it has a current one, and otherwise reads every log that it lists. */
    public static SegmentDiscovery of(GenerationDirectory directory, @Nullable Manifest manifest, long nowMillis)
            throws IOException {
        return of(directory, manifest, directory::names, nowMillis);
    }

    /** The same, for a caller that may have listed the directory already. */
    static SegmentDiscovery of(
            GenerationDirectory directory, @Nullable Manifest manifest, IoCallable<List<String>> names, long nowMillis)
            throws IOException {
        SegmentDiscovery discovery = new SegmentDiscovery(directory, names, nowMillis);
        if (manifest == null) {
            discovery.readWithoutManifest();
        } else if (manifest.outdated()) {
            discovery.readWithOutdated(manifest.state());
        } else {
            discovery.readAfter(manifest.state());
        }
        discovery.state = manifest == null || manifest.outdated()
                ? BucketMemo.restored(directory, PolicyMark.notingLoss(discovery.state))
                : PolicyMark.notingRelease(discovery.state);
        return discovery;
    }

    /** Follows the logs from where a known state ends: each segment is named after the end of the one before. */
    static SegmentDiscovery after(GenerationDirectory directory, ManifestState known, long nowMillis)
            throws IOException {
        SegmentDiscovery discovery = new SegmentDiscovery(directory, directory::names, nowMillis);
        discovery.readAfter(known);
        discovery.state = PolicyMark.notingRelease(discovery.state);
        return discovery;
    }

    private void readAfter(ManifestState known) throws IOException {
        state = known;
        followChain();
        long durable = known.point().lastOffset();
        if (state.nextBase() > durable) {
            return;
        }
        // Synced records are out of reach, so the manifest's journal is damaged, and a log too.
        state = known;
        scans.clear();
        if (readListing()) {
            warnOfManifest("is missing or damaged");
        }
        if (state.nextBase() <= durable) {
            state = state.plusNotes(List.of(gap(state.nextBase(), durable))).withNextBase(durable + 1);
        }
    }

    private void readWithoutManifest() throws IOException {
        if (readListing()) {
            warnOfManifest("is missing or damaged");
        } else if (directory.disk().size(directory.manifest()) == Disk.ABSENT
                && directory.expected().contains(directory)) {
            state = ManifestState.DELETED;
        }
    }

    /** Reads every log, and keeps of an outdated manifest only what cleaning cannot have changed. */
    private void readWithOutdated(ManifestState old) throws IOException {
        state = state.withPoint(old.point()).plusNotes(old.notes());
        readListing();
        warnOfManifest("is older than the logs beside it, and lacks any later notes");
        if (ManifestRevision.highest(names.call()) == 0) {
            // Nothing proves that the manifest is older, so what it lists and the logs lack may be lost.
            state = state.plusNotes(uncovered(old, state));
        }
        state = state.plusNotes(overwritten(old, state));
    }

    /**
     * If the newest listed log is just as it was, yet its successor does not follow on, it was put back with the
     * manifest, over what had been appended since.
     */
    private static List<Note> overwritten(ManifestState old, ManifestState found) {
        List<Segment> logs = found.segments();
        for (int i = 1; i < logs.size() && !old.segments().isEmpty(); i++) {
            Segment newest = old.segments().get(old.segments().size() - 1);
            long next = logs.get(i).baseOffset();
            if (logs.get(i - 1).span().equals(newest.span()) && next > newest.lastOffset() + 1) {
                return List.of(gap(newest.lastOffset() + 1, next - 1));
            }
        }
        return List.of();
    }

    private static List<Note> uncovered(ManifestState old, ManifestState found) {
        List<Note> gaps = new ArrayList<>();
        long next = old.segments().isEmpty()
                ? Long.MAX_VALUE
                : old.segments().get(0).baseOffset();
        for (Segment segment : found.segments()) {
            if (next <= old.lastOffset() && next < segment.baseOffset()) {
                gaps.add(gap(next, Math.min(old.lastOffset(), segment.baseOffset() - 1)));
            }
            next = Math.max(next, segment.lastOffset() + 1);
        }
        if (next <= old.lastOffset()) {
            gaps.add(gap(next, old.lastOffset()));
        }
        return gaps;
    }

    private static Note gap(long firstOffset, long lastOffset) {
        return new ManifestNote(Note.Kind.GAP, firstOffset, lastOffset);
    }

    private void warnOfManifest(String problem) {
        warnings.add(
                0,
                directory.manifest() + " " + problem + ". The logs in its directory are"
                        + " read instead, which is slower and cannot show that one of them is lost.");
    }

    private void followChain() throws IOException {
        List<Segment> found = new ArrayList<>();
        long next = state.nextBase();
        Optional<Segment> active = state.active();
        if (active.isPresent()) {
            TailScan scan = TailScan.ofTail(directory, active.get(), nowMillis);
            scans.add(scan);
            if (scan.last() != null) {
                found.add(scan.segment());
                next = scan.segment().lastOffset() + 1;
            }
        }
        while (true) {
            TailScan scan = TailScan.ofTail(directory, Segment.empty(next, nowMillis), nowMillis);
            scans.add(scan);
            if (scan.last() == null) {
                break;
            }
            found.add(scan.segment());
            next = scan.segment().lastOffset() + 1;
        }
        state = state.advancedBy(found);
    }

    /** Returns whether there was a log to read. */
    private boolean readListing() throws IOException {
        Optional<Segment> active = state.active();
        long from = active.map(Segment::baseOffset).orElse(state.nextBase());
        long[] bases = SegmentFileNames.parseAll(names.call()).stream()
                .filter(file -> file.isLog() && file.baseOffset() >= from)
                .mapToLong(SegmentFileNames.Parsed::baseOffset)
                .toArray();
        List<Segment> found = new ArrayList<>();
        long covered = -1;
        for (int i = 0; i < bases.length; i++) {
            // A log that starts inside another is left from a merge, which has all that is wanted of it.
            if (bases[i] > covered) {
                Segment known =
                        bases[i] == from && active.isPresent() ? active.get() : Segment.empty(bases[i], nowMillis);
                Segment segment = readWhole(known, i + 1 < bases.length ? bases[i + 1] : -1);
                if (segment.logBytes() > 0) {
                    found.add(segment.asSealed());
                    covered = segment.lastOffset();
                }
            }
        }
        state = state.advancedBy(found);
        fromListing = true;
        return bases.length > 0;
    }

    private Segment readWhole(Segment known, long nextBase) throws IOException {
        TailScan scan = TailScan.pastDamage(directory, known, nowMillis);
        scans.add(scan);
        Segment segment = scan.segment();
        if (scan.damaged() || scan.hasTrailingBytes()) {
            warnings.add(directory.log(segment) + (scan.damaged() ? " is damaged." : " ends in a bad batch.")
                    + " Without the manifest, the times of what it lost are unknown.");
        }
        if (scan.hasTrailingBytes() && nextBase > segment.lastOffset() + 1) {
            // The segment takes in its bad end, so that a replay meets the damage and reports it.
            long bytes = Math.min(scan.fileBytes(), Integer.MAX_VALUE);
            return segment.grownTo(segment.span().reaching(nextBase - 1, bytes), nowMillis);
        }
        return segment;
    }

    /** The known state, with the segments that were found. The recovery point is unchanged. */
    public ManifestState state() {
        return state;
    }

    /** Each log that was looked at, oldest first. */
    public List<TailScan> scans() {
        return scans;
    }

    /** Whether the manifest could not say where synced records end, so that damage looks like a torn write. */
    public boolean isFromListing() {
        return fromListing;
    }

    /** What a user should be told of the directory. */
    public List<String> warnings() {
        return warnings;
    }
}
