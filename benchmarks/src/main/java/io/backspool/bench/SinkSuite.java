package io.backspool.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The connector in a real worker, beside a sink that discards everything. */
final class SinkSuite implements Suite {
    private static final String PEER = "discarding";
    private static final int MAX_ROUNDS = 3;

    /** Only a run at under a hundredth of the full size has fewer partitions. */
    private static final int MANY = 1000;

    @Override
    public void run(Lab lab) throws IOException, InterruptedException {
        try (SinkRig rig = new SinkRig(lab.checkout(), lab.emptyDirectory(), Map.of())) {
            fewPartitions(lab, rig);
            manyPartitions(lab, rig);
        }
    }

    private static void fewPartitions(Lab lab, SinkRig rig) throws IOException, InterruptedException {
        Orders orders = new Orders(lab.scaled(2_500_000), 4);
        rig.fill(orders);
        List<SinkRig.Drain> discarding = new ArrayList<>();
        List<SinkRig.Drain> plain = new ArrayList<>();
        List<SinkRig.Drain> defaults = new ArrayList<>();
        // This warms the worker up.
        rig.archive(orders, Map.of("compression.type", "none"));
        rig.archive(orders, Map.of());
        rig.discard(orders);
        for (int round = 0; round < Math.min(MAX_ROUNDS, lab.rounds()); round++) {
            plain.add(rig.archive(orders, Map.of("compression.type", "none")));
            defaults.add(rig.archive(orders, Map.of()));
            discarding.add(rig.discard(orders));
        }
        comparePace(lab, "4 partitions, no compression", plain, discarding, 0.9);
        comparePace(lab, "4 partitions, defaults", defaults, discarding, 0.8);
        reportSize(lab, "4 partitions, no compression", plain);
        reportSize(lab, "4 partitions, defaults", defaults);
    }

    private static void manyPartitions(Lab lab, SinkRig rig) throws IOException, InterruptedException {
        Orders orders = new Orders(lab.scaled(2_000_000), Math.min(MANY, lab.scaled(100 * MANY)));
        rig.fill(orders);
        List<SinkRig.Drain> theirs = new ArrayList<>();
        List<SinkRig.Drain> ours = new ArrayList<>();
        for (int round = 0; round < Math.min(MAX_ROUNDS, lab.rounds()); round++) {
            theirs.add(rig.discard(orders));
            ours.add(rig.archive(orders, Map.of()));
        }
        String name = String.format(Locale.ROOT, "%,d partitions, ", orders.partitions());
        comparePace(lab, name + "defaults", ours, theirs, Double.NaN);
        reportSize(lab, name + "defaults", ours);
        lab.compare(
                name + "opening, up to the first commit",
                "s",
                samples(ours, SinkRig.Drain::firstSeconds),
                PEER,
                samples(theirs, SinkRig.Drain::firstSeconds),
                Double.NaN);
        lab.compare(
                name + "from creation to the last commit",
                "s",
                samples(ours, SinkRig.Drain::lastSeconds),
                PEER,
                samples(theirs, SinkRig.Drain::lastSeconds),
                Double.NaN);
    }

    private static void comparePace(
            Lab lab, String measure, List<SinkRig.Drain> ours, List<SinkRig.Drain> theirs, double target) {
        if (Stream.concat(ours.stream(), theirs.stream())
                .anyMatch(drain -> drain.nanosPerRecord().isEmpty())) {
            lab.fact(measure, "NOT MEASURED: a round had under three commits. Raise --scale.");
            return;
        }
        ToDoubleFunction<SinkRig.Drain> pace = drain -> drain.nanosPerRecord().orElseThrow();
        lab.compare(measure, "ns/record", samples(ours, pace), PEER, samples(theirs, pace), target);
    }

    private static void reportSize(Lab lab, String measure, List<SinkRig.Drain> drains) {
        double mean = drains.stream()
                .mapToDouble(SinkRig.Drain::bytesPerRecord)
                .average()
                .orElseThrow();
        lab.fact(measure + ", size of the store", String.format(Locale.ROOT, "%.1f B/record", mean));
    }

    private static Samples samples(List<SinkRig.Drain> drains, ToDoubleFunction<SinkRig.Drain> figure) {
        Samples samples = new Samples();
        drains.stream().mapToDouble(figure).forEach(samples::add);
        return samples;
    }
}
