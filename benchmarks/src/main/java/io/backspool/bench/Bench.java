package io.backspool.bench;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The program behind {@code bin/bench}. */
public final class Bench {
    private Bench() {}

    static Map<String, Suite> suites() {
        Map<String, Suite> suites = new LinkedHashMap<>();
        suites.put("peers", new PeerSuite());
        suites.put("zstd", new ZstdSuite());
        suites.put("keys", new KeySuite());
        suites.put("filter", new FilterSuite());
        suites.put("repack", new RepackSuite());
        suites.put("growth", new GrowthSuite());
        suites.put("budget", new BudgetSuite());
        suites.put("allocation", new AllocationSuite());
        suites.put("pages", new PageSuite());
        suites.put("micro", new MicroSuite());
        suites.put("sink", new SinkSuite());
        suites.put("bucket", new BucketSuite());
        suites.put("upload", new UploadSuite());
        suites.put("json", new JsonSuite(Command::ofCheckout));
        suites.put("search", new SearchSuite(Command::ofCheckout));
        suites.put("restore", new RestoreSuite(Command::ofCheckout));
        suites.put("serve", new ServeSuite());
        suites.put("console", new ConsoleSuite(Command::ofCheckout));
        return suites;
    }

    /** Runs the named suites, or all of them. */
    @SuppressWarnings("ClosingStandardOutputStreams") // A lab does not close its stream.
    public static void main(String[] args) throws Exception {
        Map<String, Suite> suites = suites();
        List<String> chosen = new ArrayList<>();
        double scale = 1;
        int rounds = 5;
        for (Deque<String> rest = new ArrayDeque<>(List.of(args)); !rest.isEmpty(); ) {
            String word = rest.remove();
            String value = Objects.requireNonNullElse(rest.peek(), "");
            if (word.equals("--scale") && value.matches("\\d*\\.?\\d+")) {
                scale = Double.parseDouble(rest.remove());
            } else if (word.equals("--rounds") && value.matches("[1-9]\\d{0,3}")) {
                rounds = Integer.parseInt(rest.remove());
            } else if (suites.containsKey(word)) {
                chosen.add(word);
            } else {
                System.err.println("Usage: bin/bench [--scale FACTOR] [--rounds N] [SUITE...]");
                System.err.println("Suites: " + String.join(", ", suites.keySet()));
                System.exit(word.equals("--help") ? 0 : 2);
            }
        }
        System.out.printf(
                "Java %s, %s %s, %d cores; scale %s, %d rounds. Each cost is a median (lowest-highest).%n",
                Runtime.version(),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors(),
                scale,
                rounds);
        try (Lab lab = new Lab(Path.of(System.getProperty("backspool.checkout", ".")), scale, rounds, System.out)) {
            for (String name : chosen.isEmpty() ? suites.keySet() : chosen) {
                lab.heading(name);
                requireNonNull(suites.get(name)).run(lab);
            }
        }
    }
}
