package io.backspool.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.model.PartitionSummary;
import io.backspool.model.TimestampType;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/**
 * How soon a console's page has its first timeline and its first records, on a day of 10 GB. The console is a process with
 * a 256 MB heap, and is sent what the page sends: the topics first, and then the other two at once.
 */
final class ConsoleSuite implements Suite {
    private static final int PARTITIONS = 16;
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final int MAX_LATE_MILLIS = 5000;
    private static final int PAGE = 100;
    private static final String TOKEN = "the-token-of-a-benchmark";
    private static final Pattern COUNT = Pattern.compile("\"records\":(\\d+)");

    private final Command.Source launcher;
    private final HttpClient http = HttpClient.newHttpClient();

    /** Seconds from the first request. */
    private record Visit(double timeline, double page) {}

    ConsoleSuite(Command.Source launcher) {
        this.launcher = launcher;
    }

    @Override
    public void run(Lab lab) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(launcher.in(lab).launcher());
        Path store = lab.emptyDirectory().resolve("store");
        int records = Math.max(2 * PAGE, lab.scaled(37_000_000));
        int[] ofHour = write(store, records);
        try (Archive archive = Archive.open(store)) {
            long bytes = archive.partitions().stream()
                    .mapToLong(PartitionSummary::bytes)
                    .sum();
            lab.fact("the store", String.format(Locale.ROOT, "%.1f GB, %,d records", bytes / 1e9, records));
        }
        command.addAll(List.of("console", "--store", store.toString(), "--listen", "127.0.0.1:0"));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(Map.of("BACKSPOOL_TOKEN", TOKEN, "JAVA_OPTS", "-Xmx256m"));
        Process console = builder.start();
        try (BufferedReader output = console.inputReader()) {
            String url = output.lines()
                    .filter(line -> line.contains("http://"))
                    .findFirst()
                    .orElseThrow()
                    .strip();
            Visit cold = visit(url, "", "10m", records);
            lab.fact(
                    "a new server's first visit, s",
                    "timeline " + Samples.format(cold.timeline()) + ", page " + Samples.format(cold.page()));
            List<Visit> days = new ArrayList<>();
            List<Visit> hours = new ArrayList<>();
            for (int round = 0; round < lab.rounds(); round++) {
                days.add(visit(url, "", "10m", records));
                int hour = 1 + 5 * round % 23;
                long from = Workload.START + hour * DAY / 24;
                hours.add(visit(url, "&from=" + from + "ms&to=" + (from + DAY / 24) + "ms", "30s", ofHour[hour]));
            }
            report(lab, "the whole day", days);
            report(lab, "an hour not seen before", hours);
        } finally {
            console.destroy();
            console.waitFor();
        }
    }

    private static void report(Lab lab, String window, List<Visit> visits) {
        Samples timelines = new Samples();
        Samples pages = new Samples();
        visits.forEach(visit -> timelines.add(visit.timeline()));
        visits.forEach(visit -> pages.add(visit.page()));
        lab.judge(window + ": timeline", "s", timelines.toString(), "", "1", timelines.median() <= 1);
        lab.judge(window + ": first page", "s", pages.toString(), "", "1", pages.median() <= 1);
    }

    private Visit visit(String url, String window, String bucket, int records) {
        long start = System.nanoTime();
        get(url, "topics").join();
        String selection = "?events&topic=" + Orders.TOPIC + window;
        CompletableFuture<Double> page = get(
                        url, "records" + selection + "&order=time&decode&max-record-bytes=32768&max-messages=" + PAGE)
                .thenApply(body -> checked(body, Math.min(PAGE, records), start));
        CompletableFuture<Double> timeline =
                get(url, "timeline" + selection + "&bucket=" + bucket).thenApply(body -> checked(body, records, start));
        return new Visit(timeline.join(), page.join());
    }

    private static double checked(String answer, long records, long start) {
        double seconds = (System.nanoTime() - start) / 1e9;
        Lab.check(
                "The number of records",
                COUNT.matcher(answer)
                        .results()
                        .mapToLong(count -> Long.parseLong(count.group(1)))
                        .sum(),
                records);
        return seconds;
    }

    private CompletableFuture<String> get(String url, String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "api/v1/" + path))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Authorization", "Bearer " + TOKEN)
                .build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).thenApply(HttpResponse::body);
    }

    /** Writes JSON that compresses little, with the defaults, and returns how many records each hour has. */
    private static int[] write(Path store, int records) throws IOException {
        int[] ofHour = new int[24];
        SplittableRandom random = new SplittableRandom(1);
        byte[] noise = new byte[255];
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (int i = 0; i < records; i++) {
                long millis = Math.max(0, DAY * i / records - random.nextInt(MAX_LATE_MILLIS));
                ofHour[(int) (24 * millis / DAY)]++;
                random.nextBytes(noise);
                String value = "{\"order\":" + i + ",\"token\":\""
                        + Base64.getEncoder().encodeToString(noise) + "\"}";
                writer.partition(Orders.TOPIC, i % PARTITIONS)
                        .append(
                                i / PARTITIONS,
                                Workload.START + millis,
                                TimestampType.CREATE,
                                null,
                                value.getBytes(UTF_8),
                                List.of());
            }
        }
        return ofHour;
    }
}
