package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code backspool replay} to a file of JSON and {@code import} of that file, as whole processes with the defaults. */
final class JsonSuite implements Suite {
    private static final int TARGET = 200;
    private static final int MAX_ROUNDS = 3;

    private final Command.Source launcher;

    JsonSuite(Command.Source launcher) {
        this.launcher = launcher;
    }

    @Override
    public void run(Lab lab) throws IOException, InterruptedException {
        Command backspool = launcher.in(lab);
        Path directory = lab.emptyDirectory();
        Path source = directory.resolve("source");
        Path copy = directory.resolve("copy");
        Path json = directory.resolve("orders.jsonl");
        Orders orders = new Orders(lab.scaled(2_000_000), 4);
        orders.store(source);
        Samples replays = new Samples();
        Samples imports = new Samples();
        for (int round = 0; round < Math.min(MAX_ROUNDS, lab.rounds()); round++) {
            Files.deleteIfExists(json);
            double replaying = backspool.seconds(json, "replay", "--store", source.toString());
            check(orders, json);
            double importing = backspool.seconds(
                    directory.resolve("output"), "import", "--store", copy.toString(), json.toString());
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
}
