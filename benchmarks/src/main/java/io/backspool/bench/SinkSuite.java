package io.backspool.bench;

import java.io.IOException;
import java.util.Map;

/** The connector in a real worker, beside a sink that discards everything. */
final class SinkSuite implements Suite {
    private static final String PEER = "discarding";
    private static final int MAX_ROUNDS = 3;

    @Override
    public void run(Lab lab) throws IOException, InterruptedException {
        try (SinkRig rig = new SinkRig(lab.checkout(), lab.emptyDirectory())) {
            fewPartitions(lab, rig);
            manyPartitions(lab, rig);
        }
    }

    private static void fewPartitions(Lab lab, SinkRig rig) throws IOException, InterruptedException {
        Orders orders = new Orders(lab.scaled(2_500_000), 4);
        rig.fill(orders);
        Samples discarding = new Samples();
        Samples plain = new Samples();
        Samples defaults = new Samples();
        for (int round = 0; round <= Math.min(MAX_ROUNDS, lab.rounds()); round++) {
            SinkRig.Drain uncompressed = rig.archive(orders, Map.of("compression.type", "none"));
            SinkRig.Drain compressed = rig.archive(orders, Map.of());
            SinkRig.Drain discarded = rig.discard(orders);
            if (round > 0) {
                plain.add(uncompressed.nanosPerRecord());
                defaults.add(compressed.nanosPerRecord());
                discarding.add(discarded.nanosPerRecord());
            }
        }
        lab.compare("4 partitions, no compression", "ns/record", plain, PEER, discarding, 0.9);
        lab.compare("4 partitions, defaults", "ns/record", defaults, PEER, discarding, 0.8);
    }

    /** One round, because the worker is warm by now, and a round is long. */
    private static void manyPartitions(Lab lab, SinkRig rig) throws IOException, InterruptedException {
        Orders orders = new Orders(lab.scaled(1_000_000), 1000);
        rig.fill(orders);
        SinkRig.Drain theirs = rig.discard(orders);
        SinkRig.Drain ours = rig.archive(orders, Map.of());
        lab.compare(
                "1,000 partitions, defaults",
                "ns/record",
                once(ours.nanosPerRecord()),
                PEER,
                once(theirs.nanosPerRecord()),
                Double.NaN);
        lab.compare(
                "1,000 partitions, from creation to the last commit",
                "s",
                once(ours.seconds()),
                PEER,
                once(theirs.seconds()),
                Double.NaN);
    }

    private static Samples once(double value) {
        Samples samples = new Samples();
        samples.add(value);
        return samples;
    }
}
