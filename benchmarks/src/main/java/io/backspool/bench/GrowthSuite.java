package io.backspool.bench;

import io.backspool.model.Order;
import java.io.IOException;
import java.nio.file.Path;

/** Each cost on a store, beside the same cost on a tenth of the data. */
final class GrowthSuite implements Suite {
    /** Even the smaller store outgrows a processor's cache, which would otherwise be what the suite measures. */
    private static final int SMALL_RECORDS = 400_000;

    private static final int SEGMENT_BYTES = 12 << 20;
    private static final int MIN_SEGMENT_BYTES = 32 << 10;
    private static final int GROWTH = 10;
    private static final int RECORDS_PER_KEY = 4;
    private static final int WARM_UP_ROUNDS = 1;

    /** The larger store may cost 1.25 times as much. */
    private static final double TARGET = 1 / 1.25;

    /** Weighing cannot tell apart peaks that are closer than this. */
    private static final double NOISE_MEBIBYTES = 0.5;

    private static final String PEER = "a tenth:";

    /** Work that checks its own answer, and returns its cost. */
    private interface Measure {
        double on(GrownStore store) throws IOException;
    }

    @Override
    public void run(Lab lab) throws IOException, InterruptedException {
        int records = RECORDS_PER_KEY * lab.scaled(SMALL_RECORDS / RECORDS_PER_KEY);
        int keys = records / RECORDS_PER_KEY;
        int segmentBytes = Math.max(MIN_SEGMENT_BYTES, lab.scaled(SEGMENT_BYTES));
        Path directory = lab.emptyDirectory();
        GrownStore small = new GrownStore(directory.resolve("small"), records, keys, segmentBytes);
        GrownStore large = new GrownStore(directory.resolve("large"), GROWTH * records, keys, segmentBytes);
        GrownStore wide = new GrownStore(directory.resolve("wide"), GROWTH * records, GROWTH * keys, segmentBytes);
        lab.fact("the smaller store", small.describe());
        lab.fact("the larger store", large.describe());

        int seeks = lab.scaled(50_000);
        int windows = lab.scaled(2000);
        int reopenings = lab.scaled(100);
        Pair stores = new Pair(lab, small, large);
        stores.time("first record at a time", "us", store -> store.seek(seeks));
        stores.time("the same, in a newly opened archive", "us", store -> store.firstSeek(reopenings));
        stores.time("exact one-second window", "us", store -> store.window(windows));
        stores.time("reopening a writer", "us", store -> store.reopen(reopenings));
        stores.timeAndWeigh("scan", store -> store.scan(Order.OFFSET));
        stores.timeAndWeigh("time order", store -> store.scan(Order.TIME));
        stores.timeAndWeigh("verify", GrownStore::verify);
        stores.timeAndWeigh("compaction, the same keys", GrownStore::compact);
        new Pair(lab, small, wide).timeAndWeigh("compaction, ten times the keys", GrownStore::compact);
    }

    private record Pair(Lab lab, GrownStore small, GrownStore large) {
        void time(String name, String unit, Measure measure) throws IOException {
            Samples smallCosts = new Samples();
            Samples largeCosts = new Samples();
            for (int round = -WARM_UP_ROUNDS; round < lab.rounds(); round++) {
                double smallCost = measure.on(small);
                double largeCost = measure.on(large);
                if (round >= 0) {
                    smallCosts.add(smallCost);
                    largeCosts.add(largeCost);
                }
            }
            lab.compare(name, unit, largeCosts, PEER, smallCosts, TARGET);
        }

        /** Memory is weighed in a pass of its own, because weighing stops the work again and again. */
        void timeAndWeigh(String name, Measure measure) throws IOException, InterruptedException {
            time(name, "ns/record", measure);
            double smallPeak = LiveMemory.peakMebibytes(() -> measure.on(small));
            double largePeak = LiveMemory.peakMebibytes(() -> measure.on(large));
            lab.judge(
                    name + ": peak memory",
                    "MiB",
                    Samples.format(largePeak),
                    PEER + " " + Samples.format(smallPeak),
                    "flat",
                    largePeak <= smallPeak / TARGET + NOISE_MEBIBYTES);
        }
    }
}
