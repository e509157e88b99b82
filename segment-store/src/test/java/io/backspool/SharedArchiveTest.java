package io.backspool;

import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.backspool.internal.io.BackgroundThreads;
import io.backspool.internal.io.IoTask;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.Order;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a long-lived archive with many replays takes of the heap and the disk. */
class SharedArchiveTest {
    private static final int REPLAYS = 12;
    private static final int RECORDS = Boolean.getBoolean("backspool.full") ? 1_000_000 : 40_000;
    private static final ForkedJvm.Limits LIMITS = new ForkedJvm.Limits("128m", 1024);
    private static final Path PROC = Path.of("/proc/self");

    @TempDir
    Path store;

    @TempDir
    Path scratch;

    private void fill(int partitions, int records, int valueBytes) throws IOException {
        Random random = new Random(1);
        byte[] value = new byte[valueBytes];
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of("compression.type", "none"))) {
            for (int i = 0; i < records; i++) {
                byte[] key = ByteBuffer.allocate(Integer.BYTES).putInt(i).array();
                writer.partition("orders", i % partitions)
                        .append(i, random.nextInt(Integer.MAX_VALUE), TimestampType.CREATE, key, value, List.of());
            }
        }
    }

    @Test
    void sortingReplaysShareOneBudget() throws IOException, InterruptedException {
        fill(1, RECORDS, 250);
        assertThat(ForkedJvm.run(scratch, LIMITS, Replays.class, store, Order.TIME, false))
                .isEqualTo(REPLAYS * RECORDS + " records");
        assertThat(ForkedJvm.run(scratch, LIMITS, Replays.class, store, Order.TIME, true))
                .isEqualTo(REPLAYS * RECORDS + " records");
    }

    @Test
    void mergingReplaysShareTheirBuffers() throws IOException, InterruptedException {
        fill(16, 16 * 10, 400_000);
        assertThat(ForkedJvm.run(scratch, new ForkedJvm.Limits("64m", 1024), Replays.class, store, Order.MERGED, false))
                .isEqualTo(REPLAYS * 16 * 10 + " records");
    }

    @Test
    void longScansShareTheirBuffersOutsideTheHeap() throws IOException, InterruptedException {
        fill(4, 4 * 4000, 1000);
        assertThat(ForkedJvm.run(scratch, new ForkedJvm.Limits("64m", 1024), Replays.class, store, Order.MERGED, false))
                .isEqualTo(REPLAYS * 4 * 4000 + " records");
    }

    @Test
    void followersOfABucketKeepNoScanBuffersWhileTheyWait(@TempDir Path backup)
            throws IOException, InterruptedException {
        Random random = new Random(1);
        byte[] noise = new byte[150];
        try (ArchiveWriter writer = ArchiveWriter.open(store, Map.of())) {
            for (int i = 0; i < 20_000; i++) {
                random.nextBytes(noise);
                writer.append(ArchivedRecord.builder("orders", 0)
                        .value(Arrays.copyOf(noise, 1000))
                        .build());
            }
        }
        Bucket.at(backup.toUri().toString()).sync(store);

        String mebibytes = ForkedJvm.run(scratch, new ForkedJvm.Limits("512m", 1024), Followers.class, backup.toUri());

        assertThat(Integer.parseInt(mebibytes)).isLessThan(REPLAYS);
    }

    /** Prints by how many MiB the live heap has grown from one follower that has caught up to many. */
    static final class Followers {
        public static void main(String[] args) throws IOException {
            try (Archive archive = Archive.open(Bucket.at(args[0]).path())) {
                catchUp(archive);
                long before = liveBytes();
                for (int i = 0; i < REPLAYS; i++) {
                    catchUp(archive);
                }
                System.out.println((liveBytes() - before) >> 20);
            }
        }

        private static void catchUp(Archive archive) throws IOException {
            Replay replay = archive.replay(Query.allTopics().follow());
            CountDownLatch caughtUp = new CountDownLatch(1);
            IoTask<?> following = IoTask.start(
                    BackgroundThreads.pool("follower", 1),
                    () -> replay.scan(new RecordVisitor() {
                        @Override
                        public void visit(ReplayedRecord record) {}

                        @Override
                        public void idle() {
                            caughtUp.countDown();
                        }
                    }));
            await().until(() -> caughtUp.getCount() == 0 || following.isDone());
            assertThat(following.isDone()).isFalse();
        }

        private static long liveBytes() {
            System.gc();
            return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        }
    }

    /** Takes a record from each replay in turn, so that all hold their memory at once. */
    static final class Replays {
        public static void main(String[] args) throws IOException {
            Order order = Order.valueOf(args[1]);
            Query all = Query.allTopics().order(order);
            try (Archive archive = Archive.open(Path.of(args[0]))) {
                List<Iterator<ArchivedRecord>> replays = new ArrayList<>();
                for (int i = 0; i < REPLAYS; i++) {
                    replays.add(archive.replay(Boolean.parseBoolean(args[2]) ? all.lastPerKey() : all)
                            .iterator());
                }
                if (Boolean.parseBoolean(args[2])) {
                    // Last values take most of their memory before their first record.
                    replays.stream()
                            .map(replay ->
                                    CompletableFuture.supplyAsync(replay::hasNext, task -> new Thread(task).start()))
                            .toList()
                            .forEach(CompletableFuture::join);
                }
                long count = 0;
                for (long time = 0; replays.get(0).hasNext(); count += REPLAYS) {
                    ArchivedRecord first = replays.get(0).next();
                    if ((order == Order.TIME && first.timestamp() < time)
                            || !replays.stream().skip(1).allMatch(other -> first.equals(other.next()))) {
                        throw new AssertionError("out of order at " + first);
                    }
                    time = first.timestamp();
                }
                System.out.println(count + " records");
            }
        }
    }

    @Test
    void idleArchiveLetsGoOfDeletedFilesAndKeepsTheOthers() throws IOException, InterruptedException {
        assumeTrue(Files.isDirectory(PROC));
        write(store, Map.of("compression.type", "none", "segment.bytes", "20000"), records(0, 1000));
        try (Archive archive = Archive.open(store)) {
            for (int second = 0; second < 1000; second += 50) {
                assertThat(archive.offsetAt("orders", 0, Instant.ofEpochSecond(second)))
                        .hasValue(second);
            }
            assertThat(heldFiles()).anyMatch(file -> file.endsWith(".log")).anyMatch(file -> file.endsWith("index"));

            Cleanup.of(store, Map.of("retention.bytes", "40000"), topic -> true).execute(step -> {});

            long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
            while (heldFiles().stream().anyMatch(file -> file.endsWith("(deleted)")) && System.nanoTime() < deadline) {
                Thread.sleep(100);
            }
            assertThat(heldFiles())
                    .noneMatch(file -> file.endsWith("(deleted)"))
                    .anyMatch(file -> file.endsWith(".log"));
            assertThat(archive.recordAt("orders", 0, 999)).isPresent();
        }
    }

    /** The store's files that this process has open or mapped, as the kernel names them. */
    private List<String> heldFiles() throws IOException {
        List<String> files = new ArrayList<>(Files.readAllLines(PROC.resolve("maps")));
        try (Stream<Path> descriptors = Files.list(PROC.resolve("fd"))) {
            descriptors.map(SharedArchiveTest::target).forEach(files::add);
        }
        String root = store.toRealPath().toString();
        return files.stream().filter(file -> file.contains(root)).toList();
    }

    private static String target(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException e) {
            return "closed since it was listed";
        }
    }
}
