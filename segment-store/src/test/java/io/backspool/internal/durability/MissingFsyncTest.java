package io.backspool.internal.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shows that the crashes of {@link PowerLossTest} can fail. */
class MissingFsyncTest {
    private static final int MAX_SEEDS = 20;

    /** No record rests on these. */
    private static final List<String> NOT_NEEDED = List.of(
            // It keeps indexes for an older manifest, and a missing index costs only a scan.
            "PendingFileOperations.dropUnlistedIndexes > syncDirectory ",
            // The commit that follows each of these syncs the same directory.
            "LogCopier.run > syncDirectory ",
            "LogRepair.setAside > syncDirectory ",
            // It only gives a marker's space back.
            "ExpiryMarker.shrink > syncDirectory ",
            // A linked file's bytes are durable already, and the simulation has no link counts.
            "LogCopier.linkOrCopy > sync ");

    /** A run with a crash at each call, in which some fsyncs do nothing. */
    private interface Simulation {
        void run(long seed, Predicate<Call> honoured) throws IOException;
    }

    private static Simulation once(Workload workload) {
        return (seed, honoured) -> new Crashes(workload, seed, 0, honoured).run();
    }

    /** The recovery from a crash is crashed too. */
    private static Simulation twice(Workload workload) {
        return (seed, honoured) -> new Crashes(workload, seed, 4, honoured).run();
    }

    private static Simulation of(Tool tool) {
        return (seed, honoured) -> tool.withSeed(seed).crashAtEachCall(honoured);
    }

    /** Few seeds need the marker's fsync, so the search starts at the first that is known to. */
    private static Simulation onAFullDisk() {
        return (seed, honoured) -> new FullDiskCrashes(10 + seed).crashAtEachCall(honoured);
    }

    /** An fsync, named by a pattern for the end of the call stack that reaches it, and a simulation that needs it. */
    enum Site {
        STORE_DIRECTORY("StoreDirectory.createDurably > syncDirectory", once(Workload.FIRST_START)),
        MARKER("StoreMarker.write > sync", once(Workload.FIRST_START)),
        MARKER_NAME("StoreDirectory.create > syncDirectory", once(Workload.FIRST_START)),
        PARTITION_DIRECTORY("LogRecovery.createDirectory > syncDirectory", once(Workload.FIRST_START)),
        ACTIVE_SEGMENT("LogWriter.syncFiles > SegmentWriter.sync", once(Workload.FIRST_START)),
        SEALED_SEGMENT("BackgroundSyncs.lambda > SegmentWriter.sync", once(Workload.UNSYNCED_ROLLS)),
        STAGED_SEGMENT("StagedSegmentWriter.seal > SegmentWriter.sync", once(Workload.COMPACTION)),
        REPACKED_SEGMENT("SegmentRepack.finish > SegmentWriter.sync", once(Workload.REPACKING)),
        LOG("SegmentWriter.sync > sync", once(Workload.FIRST_START)),
        INDEXES("SegmentWriter.sync > IndexWriter.sync", once(Workload.FIRST_START)),
        SEGMENT_NAMES("LogWriter.syncFiles > syncDirectory", once(Workload.FIRST_START)),
        RECOVERY_POINT("ManifestWriter.checkpoint > sync", once(Workload.FIRST_START)),
        MANIFEST("ManifestWriter.commit > sync", once(Workload.FIRST_START)),
        MANIFEST_NAME("ManifestWriter.commit > syncDirectory", once(Workload.COMPACTION)),
        DELETIONS("PendingFileOperations.renameAndDelete > syncDirectory", once(Workload.COMPACTION)),
        RECOVERED_LOG("LogRecovery.syncLog > sync", twice(Workload.UNSYNCED_ROLLS)),
        RECOVERED_NAMES("LogRecovery.run > syncDirectory", twice(Workload.UNSYNCED_ROLLS)),
        REBUILT_INDEXES("IndexBuilder.rebuild > IndexWriter.sync", twice(Workload.UNSYNCED_ROLLS)),
        STRAY_LOGS("LogRecovery.removeStrayFiles > syncDirectory", twice(Workload.UNSYNCED_ROLLS)),
        WRITE_BACK("SegmentWriter.syncLog > sync", once(Workload.BURSTS)),
        EVICTED_LOG("SegmentWriter.sync > sync", once(Workload.EVICTIONS)),
        SECOND_PARTITION("LogRecovery.createDirectory > syncDirectory", once(Workload.SEVERAL_PARTITIONS)),
        EXPIRY_MARKER("ExpiryMarker.(create|deleteObsolete) > syncDirectory", onAFullDisk()),
        IMPORTED_LOG("SegmentWriter.sync > sync", of(Tool.IMPORT)),
        COPIED_FILE("LogCopier.copy > sync", of(Tool.CHECKPOINT)),
        COPIED_NAMES("StoreCopier.(fill|make) > syncDirectory", of(Tool.CHECKPOINT)),
        COPIED_MANIFEST("ManifestWriter.create > ManifestWriter.commit > sync", of(Tool.CHECKPOINT)),
        COPIED_EXPECTED_PARTITIONS("ExpectedPartitions.sync > syncDirectory", of(Tool.CHECKPOINT)),
        SALVAGED_SEGMENT("StagedSegmentWriter.seal > SegmentWriter.sync", of(Tool.REPAIR)),
        CORRUPT_ORIGINAL("LogRepair.setAside > sync", of(Tool.REPAIR));

        private final Pattern calls;

        @SuppressWarnings("ImmutableEnumChecker") // It has no state.
        private final Simulation simulation;

        Site(String calls, Simulation simulation) {
            this.calls = Pattern.compile(calls + " ");
            this.simulation = simulation;
        }

        boolean isIn(String stack) {
            return calls.matcher(stack).find();
        }
    }

    @ParameterizedTest
    @EnumSource
    void anFsyncThatDoesNothingIsCaught(Site site) {
        assertThatThrownBy(() -> {
                    for (long seed = 0; seed < MAX_SEEDS; seed++) {
                        site.simulation.run(seed, call -> !isFsync(call) || !site.isIn(stack(call)));
                    }
                })
                .isInstanceOf(Crashes.Violation.class);
    }

    @Test
    void everyFsyncIsOnTheList() throws IOException {
        Set<String> stacks = new TreeSet<>();
        Predicate<Call> noting = call -> {
            if (isFsync(call)) {
                stacks.add(stack(call));
            }
            return true;
        };
        once(Workload.EVERYTHING).run(0, noting);
        once(Workload.REPACKING).run(0, noting);
        once(Workload.BURSTS).run(0, noting);
        new FullDiskCrashes(0).runWithoutCrashes(noting);
        for (Tool tool : Tool.values()) {
            tool.withSeed(0).runWithoutCrashes(noting);
        }
        stacks.removeIf(stack -> NOT_NEEDED.stream().anyMatch(stack::endsWith));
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
                .walk(frames -> frames.filter(frame -> !frame.getClassName().startsWith("io.backspool.internal.io."))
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
