package io.backspool.internal.tools;

import io.backspool.internal.broker.BrokerCheck;
import io.backspool.internal.segment.DeletedDirectoryDamage;
import io.backspool.internal.segment.GenerationDirectory;
import io.backspool.internal.segment.LogLocation;
import io.backspool.internal.segment.Segment;
import io.backspool.internal.segment.SegmentCheck;
import io.backspool.model.Damage;
import io.backspool.model.Finding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** One problem that {@link Verifier} reports. */
record VerificationFinding(LogLocation directory, Finding.Kind kind, Path file, String message, Optional<Damage> damage)
        implements Finding {
    static VerificationFinding ofManifest(GenerationDirectory directory, String message) {
        return new VerificationFinding(
                directory, Finding.Kind.MANIFEST, directory.manifest(), message, Optional.empty());
    }

    static VerificationFinding ofDeletion(DeletedDirectoryDamage deleted) {
        return new VerificationFinding(
                deleted.directory(),
                Finding.Kind.DIRECTORY,
                deleted.file(),
                deleted + " " + deleted.advice(),
                Optional.of(deleted));
    }

    /** What a check found. Past the recovery point a bad batch is a torn write, which is no fault. */
    static List<Finding> ofSegment(
            GenerationDirectory directory, Segment segment, SegmentCheck check, long durableOffset) {
        Path log = directory.log(segment);
        List<Finding> faults = new ArrayList<>();
        for (Damage damage : check.damage()) {
            if (damage.firstOffset() <= durableOffset) {
                faults.add(new VerificationFinding(
                        directory, Finding.Kind.LOG, log, damage.toString(), Optional.of(damage)));
            }
        }
        if (check.damage().isEmpty() && check.isLogCorrupt() && segment.lastOffset() <= durableOffset) {
            String message = check.extraBytes() > 0
                    ? log + " has " + check.extraBytes() + " bytes past its last batch."
                    : log + " holds other records than its manifest says.";
            faults.add(new VerificationFinding(directory, Finding.Kind.LOG, log, message, Optional.empty()));
        }
        check.indexProblem()
                .ifPresent(problem -> faults.add(
                        new VerificationFinding(directory, Finding.Kind.INDEX, log, problem + ".", Optional.empty())));
        return faults;
    }

    static List<Finding> ofBroker(BrokerCheck check) {
        List<Finding> faults = new ArrayList<>();
        for (Damage damage : check.damage()) {
            faults.add(new VerificationFinding(
                    check.directory(), Finding.Kind.LOG, damage.file(), damage.toString(), Optional.of(damage)));
        }
        for (var problem : check.indexProblems()) {
            faults.add(new VerificationFinding(
                    check.directory(), Finding.Kind.INDEX, problem.getKey(), problem.getValue(), Optional.empty()));
        }
        faults.sort(Comparator.comparing(Finding::file));
        return faults;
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
