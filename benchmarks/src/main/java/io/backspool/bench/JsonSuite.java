package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.ArchiveWriter;
import io.backspool.model.TimestampType;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** {@code backspool replay} to a file of JSON and {@code import} of that file, as whole processes with the defaults. */
final class JsonSuite implements Suite {
    private static final int TARGET = 200;
    private static final int MAX_ROUNDS = 3;

    private final Function<Lab, List<String>> launcher;

    JsonSuite() {
        this(lab -> List.of(lab.checkout().resolve("bin/backspool").toString()));
    }

    /** With another way to start the command line. */
    JsonSuite(Function<Lab, List<String>> launcher) {
        this.launcher = launcher;
    }

    @Override
    public void run(Lab lab) throws IOException, InterruptedException {
        Path directory = lab.emptyDirectory();
        Path source = directory.resolve("source");
        Path copy = directory.resolve("copy");
        Path json = directory.resolve("orders.jsonl");
        Orders orders = new Orders(lab.scaled(2_000_000), 4);
        write(orders, source);
        // The script builds the command line if need be, which must not be timed.
        seconds(lab, json, "--version");
        Samples replays = new Samples();
        Samples imports = new Samples();
        for (int round = 0; round < Math.min(MAX_ROUNDS, lab.rounds()); round++) {
            Files.delete(json);
            double replaying = seconds(lab, json, "replay", "--store", source.toString());
            check(orders, json);
            double importing =
                    seconds(lab, directory.resolve("output"), "import", "--store", copy.toString(), json.toString());
            orders.checkStored(copy);
            Lab.remove(copy);
            double megabytes = Files.size(json) / 1e6;
            replays.add(megabytes / replaying);
            imports.add(megabytes / importing);
        }
        report(lab, "replay to JSON", replays);
        report(lab, "import from JSON", imports);
    }

    private static void report(Lab lab, String measure, Samples paces) {
        lab.judge(measure, "MB/s", paces.toString(), "", "" + TARGET, paces.median() >= TARGET);
    }

    private static void write(Orders orders, Path store) throws IOException {
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (int i = 0; i < orders.records(); i++) {
                writer.partition(Orders.TOPIC, orders.partition(i))
                        .append(
                                orders.offset(i),
                                orders.time(i),
                                TimestampType.CREATE,
                                orders.key(i),
                                orders.value(i),
                                List.of());
            }
        }
    }

    private static void check(Orders orders, Path json) throws IOException {
        try (BufferedReader lines = Files.newBufferedReader(json)) {
            int count = 0;
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (!line.equals(line(orders, count++))) {
                    throw new IllegalStateException("Line " + count + " of the replay is wrong: " + line);
                }
            }
            Lab.check("The number of lines", count, orders.records());
        }
    }

    private static String line(Orders orders, int record) {
        return "{\"topic\":\"" + Orders.TOPIC + "\",\"partition\":" + orders.partition(record)
                + ",\"offset\":" + orders.offset(record) + ",\"tstype\":\"create\",\"ts\":" + orders.time(record)
                + ",\"key\":\"" + new String(orders.key(record), UTF_8)
                + "\",\"payload\":\"" + new String(orders.value(record), UTF_8).replace("\"", "\\\"") + "\"}";
    }

    private double seconds(Lab lab, Path output, String... args) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(args));
        command.addAll(0, launcher.apply(lab));
        long start = System.nanoTime();
        Process process =
                new ProcessBuilder(command).redirectOutput(output.toFile()).start();
        String messages = new String(process.getErrorStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException(command + " failed: " + messages);
        }
        return (System.nanoTime() - start) / 1e9;
    }
}
