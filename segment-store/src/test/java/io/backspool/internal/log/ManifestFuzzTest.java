package io.backspool.internal.log;

import io.backspool.FuzzTarget;
import io.backspool.internal.segment.Segment;
import io.backspool.model.DamageException;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The input is the entries of a real store's manifest, which are framed with the right checksums. */
public final class ManifestFuzzTest extends FuzzTarget {
    private static final FuzzedStore STORE = new FuzzedStore("zoned");

    ManifestFuzzTest() {
        super("manifest");
    }

    /** Jazzer's way in. */
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        read(input);
    }

    @Override
    protected boolean accepts(byte[] input) throws IOException {
        return read(input);
    }

    @Override
    protected List<byte[]> seeds() throws IOException {
        ManifestState all = STORE.contents;
        ManifestState annotated = new ManifestState(
                all.segments(),
                all.nextBase(),
                all.point(),
                List.of(new ManifestNote(Note.Kind.GAP, 5000, 5009)),
                Map.of("compact", "1"),
                List.of("00000000000000000001.log"));
        List<byte[]> journal = new ArrayList<>();
        journal.add(ManifestEntryFormat.encode(new ManifestEntry.Snapshot(
                0, new ManifestState(List.of(), 0, RecoveryPoint.START, List.of(), Map.of(), List.of()))));
        for (Segment segment : all.segments()) {
            journal.add(ManifestEntryFormat.encode(new ManifestEntry.Growth(segment)));
        }
        journal.add(ManifestEntryFormat.encode(new ManifestEntry.Synced(all.point())));
        return List.of(
                FuzzedStore.join(List.of(ManifestEntryFormat.encode(new ManifestEntry.Snapshot(0, all)))),
                FuzzedStore.join(journal),
                FuzzedStore.join(journal.subList(0, 2)),
                FuzzedStore.join(List.of(ManifestEntryFormat.encode(new ManifestEntry.Snapshot(0, annotated)))));
    }

    private static boolean read(byte[] input) throws IOException {
        STORE.putManifest(FuzzedStore.split(input));
        try {
            return STORE.read(false);
        } catch (DamageException e) {
            // A manifest that promises more than the logs hold cannot be told from damage to them.
            return false;
        }
    }
}
