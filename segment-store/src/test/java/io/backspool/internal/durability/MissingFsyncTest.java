package io.backspool.internal.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shows that the crashes of {@link PowerLossTest} can fail. */
class MissingFsyncTest {
    private static final int MAX_SEEDS = 20;

    /** No record rests on this one: it keeps indexes for an older manifest, and a missing index costs only a scan. */
    private static final String SPARES_A_SCAN = "Settlement.dropUnlistedIndexes > syncDirectory ";

    /** An fsync, named by the end of the call stack that reaches it, and a workload that needs it. */
    enum Site {
        STORE_DIRECTORY("StoreDirectory.createDurably > syncDirectory", Workload.FIRST_START),
        MARKER("StoreMarker.write > sync", Workload.FIRST_START),
        MARKER_NAME("StoreDirectory.create > syncDirectory", Workload.FIRST_START),
        PARTITION_DIRECTORY("Recovery.secureDirectory > syncDirectory", Workload.FIRST_START),
        ACTIVE_SEGMENT("LogWriter.syncFiles > SegmentWriter.sync", Workload.FIRST_START),
        SEALED_SEGMENT("BackgroundSyncs.lambda > SegmentWriter.sync", Workload.UNSYNCED_ROLLS),
        STAGED_SEGMENT("StagedSegments.seal > SegmentWriter.sync", Workload.COMPACTION),
        LOG("SegmentWriter.sync > sync", Workload.FIRST_START),
        INDEXES("SegmentWriter.sync > IndexWriter.sync", Workload.FIRST_START),
        SEGMENT_NAMES("LogWriter.syncFiles > syncDirectory", Workload.FIRST_START),
        RECOVERY_POINT("ManifestWriter.checkpoint > sync", Workload.FIRST_START),
        MANIFEST("ManifestWriter.commit > sync", Workload.FIRST_START),
        MANIFEST_NAME("ManifestWriter.commit > syncDirectory", Workload.COMPACTION),
        DELETIONS("Settlement.settle > syncDirectory", Workload.COMPACTION),
        RECOVERED_LOG("Recovery.secure > sync", Workload.UNSYNCED_ROLLS),
        RECOVERED_NAMES("Recovery.run > syncDirectory", Workload.UNSYNCED_ROLLS),
        REBUILT_INDEXES("Indexing.rebuild > IndexWriter.sync", Workload.UNSYNCED_ROLLS),
        STRAY_LOGS("Recovery.clearTheWay > syncDirectory", Workload.UNSYNCED_ROLLS);

        private final String calls;
        private final Workload workload;

        Site(String calls, Workload workload) {
            this.calls = calls;
            this.workload = workload;
        }

        boolean isIn(String stack) {
            return stack.contains(calls + " ");
        }
    }

    @ParameterizedTest
    @EnumSource
    void anFsyncThatDoesNothingIsCaught(Site site) {
        int deeperEvery = site.calls.matches("(Recovery.(secure|run|clearTheWay) |Indexing).*") ? 4 : 1000;
        assertThatThrownBy(() -> {
                    for (long seed = 0; seed < MAX_SEEDS; seed++) {
                        new Crashes(site.workload, seed, deeperEvery, call -> !isFsync(call) || !site.isIn(stack(call)))
                                .run();
                    }
                })
                .isInstanceOf(Crashes.Violation.class);
    }

    @Test
    void everyFsyncIsOnTheList() throws IOException {
        Set<String> stacks = new TreeSet<>();
        new Crashes(Workload.EVERYTHING, 0, 1000, call -> {
                    if (isFsync(call)) {
                        stacks.add(stack(call));
                    }
                    return true;
                })
                .run();
        stacks.removeIf(stack -> stack.endsWith(SPARES_A_SCAN));
        assertThat(stacks)
                .isNotEmpty()
                .allMatch(stack -> Stream.of(Site.values()).anyMatch(site -> site.isIn(stack)));
    }

    private static boolean isFsync(Call call) {
        return call == Call.SYNC || call == Call.SYNC_DIRECTORY;
    }

    /** The last few methods of the store on the way to a call, outermost first. */
    private static String stack(Call call) {
        String methods = StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> !frame.getClassName().startsWith("io.backspool.internal.disk."))
                        .dropWhile(frame -> !isInStore(frame))
                        .takeWhile(MissingFsyncTest::isInStore)
                        .limit(3)
                        .map(frame -> frame.getClassName()
                                        .substring(frame.getClassName().lastIndexOf('.') + 1) + "."
                                + (frame.getMethodName().startsWith("lambda$") ? "lambda" : frame.getMethodName()))
                        .reduce("", (inner, outer) -> outer + " > " + inner));
        return methods + (call == Call.SYNC ? "sync " : "syncDirectory ");
    }

    private static boolean isInStore(StackWalker.StackFrame frame) {
        String name = frame.getClassName();
        return name.startsWith("io.backspool.") && !name.startsWith(MissingFsyncTest.class.getPackageName());
    }
}
