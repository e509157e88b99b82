package io.backspool.internal.tools;

import io.backspool.internal.broker.BrokerCheck;
import io.backspool.internal.providers.OffsetIndex;
import io.backspool.internal.providers.TimeIndex;
import io.backspool.internal.segment.DamagedRange;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCheck;
import io.backspool.internal.segment.SegmentFileNames;
import io.backspool.model.Damage;
import io.backspool.model.Finding;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** One problem that {@link Verifier} reports. */
record VerificationFinding(LogLocation directory, Finding.Kind kind, Path file, String message, Optional<Damage> damage)
        implements Finding {
    /** A problem that loses no record. */
    VerificationFinding(LogLocation directory, Kind kind, Path file, String message) {
        this(directory, kind, file, message, Optional.empty());
    }

    private static Finding of(LogLocation directory, Damage damage) {
        return new VerificationFinding(directory, Kind.LOG, damage.file(), damage.toString(), Optional.of(damage));
    }

    static VerificationFinding ofDeletion(LogLocation directory) {
        Damage deleted = DamagedRange.ofDeletion(directory);
        return new VerificationFinding(
                directory,
                Kind.DIRECTORY,
                deleted.file(),
                deleted + " " + directory.missingAdvice(),
                Optional.of(deleted));
    }

    /** What a check found. Past the recovery point a bad batch is a torn write, which is no fault. */
    static List<Finding> ofSegment(LogLocation directory, Segment segment, SegmentCheck check, long durableOffset) {
        Path log = directory.log(segment);
        List<Finding> findings = new ArrayList<>();
        for (Damage damage : check.damage()) {
            if (damage.firstOffset() <= durableOffset) {
                findings.add(of(directory, damage));
            }
        }
        if (check.damage().isEmpty() && check.isLogCorrupt() && segment.lastOffset() <= durableOffset) {
            String message = check.extraBytes() > 0
                    ? log + " has " + check.extraBytes() + " bytes past its last batch."
                    : log + " holds other records than its manifest says.";
            findings.add(new VerificationFinding(directory, Kind.LOG, log, message));
        }
        check.indexProblem()
                .ifPresent(problem -> findings.add(new VerificationFinding(directory, Kind.INDEX, log, problem + ".")));
        return findings;
    }

    /** What a check of a broker's logs found, and the first problem of each of their indexes. */
    static List<Finding> ofBroker(BrokerCheck check) throws IOException {
        GenerationDirectory directory = check.directory();
        List<Finding> findings = new ArrayList<>();
        check.damage().forEach(damage -> findings.add(of(directory, damage)));
        for (long baseOffset : check.baseOffsets()) {
            Path log = directory.file(baseOffset, SegmentFileNames.LOG);
            for (String suffix : List.of(OffsetIndex.SUFFIX, TimeIndex.SUFFIX)) {
                Path index = directory.file(baseOffset, suffix);
                new IndexDump(suffix, baseOffset, false)
                        .firstProblem(directory.disk(), index, log)
                        .map(problem -> index + " has an entry that its log contradicts (" + problem + ").")
                        .ifPresent(
                                message -> findings.add(new VerificationFinding(directory, Kind.INDEX, log, message)));
            }
        }
        findings.sort(Comparator.comparing(Finding::file));
        return findings;
    }

    @Override
    public String topic() {
        return directory.topic();
    }

    @Override
    public int partition() {
        return directory.partition();
    }

    @Override
    public int generation() {
        return directory.generation();
    }

    @Override
    public String toString() {
        return message;
    }
}
