package io.backspool.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Append and scan of JSON values under zstd, at level 3 and in batches of 16 KiB on both sides. */
final class ZstdSuite implements Suite {
    @Override
    public void run(Lab lab) throws IOException {
        Workload workload = Workload.ofJsonValues(lab.scaled(2_000_000));
        Costs ours = new Costs(workload);
        Costs kafka = new Costs(workload);
        for (int round = 0; round <= lab.rounds(); round++) {
            Path directory = lab.emptyDirectory();
            try (Contestant log = new KafkaLog(directory, "zstd")) {
                kafka.appendAndScan(log);
            }
            weigh(directory, kafka, workload);
            try (Contestant log = new BackspoolLog(lab.emptyDirectory(), "zstd")) {
                ours.appendAndScan(log);
            }
            weigh(directory, ours, workload);
            if (round == 0) {
                ours.clear();
                kafka.clear();
            }
        }
        lab.compare("append, not waiting for the disk", "ns/record", ours.of("append"), "Kafka", kafka.of("append"), 1);
        lab.compare("append with a final fsync", "ns/record", ours.of("synced"), "Kafka", kafka.of("synced"), 1);
        lab.compare("scan with checksums", "ns/record", ours.of("scan"), "Kafka", kafka.of("scan"), 1);
        lab.compare("size of all files", "B/record", ours.of("bytes"), "Kafka", kafka.of("bytes"), 1);
    }

    private static void weigh(Path directory, Costs costs, Workload workload) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            long bytes = files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
            costs.of("bytes").add(bytes / (double) workload.records());
        }
    }
}
