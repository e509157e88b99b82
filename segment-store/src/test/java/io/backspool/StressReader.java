package io.backspool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Replays a store that is being written and cleaned, and checks every answer. */
final class StressReader {
    static final String COMPACTED = "compacted";
    static final String EXPIRING = "expiring";

    private static final Pattern EXPIRED = Pattern.compile(".*offsets ([\\d,]+) to ([\\d,]+) expired before.*");
    private static final ThreadLocal<List<String>> WARNINGS = ThreadLocal.withInitial(ArrayList::new);

    private final Archive archive;
    private final Path dir;
    private final SplittableRandom random;

    private StressReader(Archive archive, Path dir, long seed) {
        this.archive = archive;
        this.dir = dir;
        random = new SplittableRandom(seed);
    }

    public static void main(String[] args) throws IOException {
        Path dir = Path.of(args[0]);
        readUntilDone(dir, Long.parseLong(args[1]), dir.resolve("ready"));
    }

    /** Reads on two threads that share an archive, and creates a file once they are under way. */
    static void readUntilDone(Path dir, long seed, Path ready) throws IOException {
        try (Archive archive = Archive.open(
                List.of(dir.resolve("store")), warning -> WARNINGS.get().add(warning))) {
            new StressReader(archive, dir, seed).checkOnce();
            Files.createFile(ready);
            CompletableFuture<Void> other = CompletableFuture.runAsync(
                    new StressReader(archive, dir, seed + 1)::checkUntilDone, task -> new Thread(task).start());
            new StressReader(archive, dir, seed + 2).checkUntilDone();
            other.join();
        }
    }

    /** Every third record has a key of its own, so compaction must keep it. */
    static ArchivedRecord record(String topic, long offset) {
        return ArchivedRecord.builder(topic, 0)
                .offset(offset)
                .timestamp(offset)
                .key((offset % 3 == 0 ? "once-" + offset : "often-" + offset % 7).getBytes(UTF_8))
                .value((offset + " ").repeat(20).getBytes(UTF_8))
                .build();
    }

    private void checkUntilDone() {
        try {
            do {
                checkOnce();
            } while (!Files.exists(dir.resolve("done")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void checkOnce() throws IOException {
        checkCompacted();
        checkExpiring();
    }

    private void checkCompacted() throws IOException {
        long flushed = flushed();
        long from = random.nextLong(flushed);
        long to = from + 1 + random.nextInt(5_000);
        BitSet read = read(COMPACTED, from, to);
        assertThat(WARNINGS.get()).isEmpty();
        assertThat(LongStream.range(from, Math.min(to, flushed))
                        .filter(offset -> offset % 3 == 0 && !read.get((int) offset)))
                .as("missing from %d to %d", from, to)
                .isEmpty();
    }

    private void checkExpiring() throws IOException {
        long flushed = flushed();
        long from = Math.max(0, flushed - 1 - random.nextInt(3_000));
        BitSet accounted = read(EXPIRING, from, Integer.MAX_VALUE);
        for (String warning : WARNINGS.get()) {
            Matcher range = EXPIRED.matcher(warning);
            assertThat(range.matches()).as(warning).isTrue();
            int last = number(range.group(2));
            accounted.set(number(range.group(1)), last + 1);
            assertThat(oldest()).as(warning).isGreaterThan(last);
        }
        int first = accounted.nextSetBit(0);
        assertThat(first).isNotNegative();
        if (first > from) {
            assertThat(oldest()).as("what was not read has expired").isGreaterThanOrEqualTo(first);
        }
        assertThat((long) accounted.nextClearBit(first))
                .as("the first offset that was neither read nor said to have expired")
                .isEqualTo(accounted.length())
                .isGreaterThanOrEqualTo(flushed);
    }

    /** Reads a range through the offset or the time index, and checks that records ascend and are the right ones. */
    private BitSet read(String topic, long from, long to) throws IOException {
        Query query = random.nextBoolean()
                ? Query.topics(topic).fromOffset(from).toOffset(to)
                : Query.topics(topic).from(Instant.ofEpochMilli(from)).to(Instant.ofEpochMilli(to));
        WARNINGS.get().clear();
        BitSet read = new BitSet();
        try (Replay replay = archive.replay(query)) {
            for (ArchivedRecord record : replay) {
                long offset = record.offset();
                if (offset < Math.max(from, read.length()) || offset >= to || !record.equals(record(topic, offset))) {
                    throw new AssertionError(record + " after " + (read.length() - 1) + " in " + from + " to " + to);
                }
                read.set((int) offset);
            }
        }
        return read;
    }

    private long oldest() throws IOException {
        return archive.partitions().stream()
                .filter(partition -> partition.topic().equals(EXPIRING))
                .findFirst()
                .orElseThrow()
                .firstOffset()
                .orElseThrow();
    }

    private long flushed() throws IOException {
        return Long.parseLong(Files.readString(dir.resolve("flushed")));
    }

    private static int number(String grouped) {
        return Integer.parseInt(grouped.replace(",", ""));
    }
}
