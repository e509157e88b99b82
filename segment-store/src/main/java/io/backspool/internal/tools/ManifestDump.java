package io.backspool.internal.tools;

import io.backspool.internal.log.Manifest;
import io.backspool.internal.log.ManifestState;
import io.backspool.internal.record.RangeStats;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.Segment;
import io.backspool.model.DumpEntry;
import io.backspool.model.Note;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.Consumer;

/** Lists the contents of a manifest for {@code dump}. It looks at no other file. */
final class ManifestDump {
    private ManifestDump() {}

    /** Reports the contents of a directory's manifest. */
    static void read(GenerationDirectory directory, Consumer<DumpEntry> out) throws IOException {
        Manifest manifest = Manifest.read(directory, null);
        if (manifest == null) {
            out.accept(DumpLine.of("unreadable").with("position", 0).withProblem("no sound snapshot"));
            return;
        }
        ManifestState contents = manifest.state();
        contents.segments().forEach(segment -> out.accept(describe("segment", segment)));
        out.accept(DumpLine.of("recovery_point")
                .with("last_offset", contents.point().lastOffset())
                .with("next_segment", contents.nextBase())
                .with("transformed", contents.point().transformed()));
        manifest.hints().forEach(segment -> out.accept(describe("hint", segment)));
        for (Note note : contents.notes()) {
            out.accept(DumpLine.of("note")
                    .with("kind", note.kind().name().toLowerCase(Locale.ROOT))
                    .with("first_offset", note.firstOffset())
                    .with("last_offset", note.lastOffset()));
        }
        contents.memos()
                .forEach((policy, text) ->
                        out.accept(DumpLine.of("memo").with("policy", policy).with("text", text)));
        contents.obsolete().forEach(name -> out.accept(DumpLine.of("obsolete").with("file", name)));
        if (manifest.validBytes() < manifest.fileBytes()) {
            out.accept(DumpLine.unreadable(manifest.validBytes(), manifest.fileBytes(), "a torn or damaged entry"));
        }
    }

    private static DumpLine describe(String kind, Segment segment) {
        RangeStats span = segment.span();
        return DumpLine.of(kind)
                .with("base_offset", span.baseOffset())
                .with("last_offset", span.lastOffset())
                .with("records", span.recordCount())
                .with("bytes", span.sizeBytes())
                .with("min_ts", Math.min(span.minTimestamp(), span.maxTimestamp()))
                .with("max_ts", span.maxTimestamp())
                .with("sealed", segment.sealed())
                .with(
                        "index",
                        segment.indexes().isNone() ? "none" : segment.indexes().format())
                .with("id", HexFormat.of().toHexDigits(segment.id()));
    }
}
