package io.backspool.internal.cleaner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.internal.config.StoreSettings;
import io.backspool.internal.io.Disk;
import io.backspool.internal.log.LockedPartition;
import io.backspool.internal.log.PartitionWriter;
import io.backspool.internal.log.StoreWriter;
import io.backspool.internal.log.TopicPartition;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.DamageException;
import io.backspool.model.Removal;
import io.backspool.model.TimestampType;
import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.SegmentInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The store's side of retention, with policies that the tests make up. */
class RetentionTest {
    private static final int RECORDS = 1000;
    private static final Map<String, String> SMALL = Map.of("compression.type", "none", "segment.bytes", "10000");

    @TempDir
    Path store;

    private final List<Removal> steps = new ArrayList<>();
    private StoreWriter writers;
    private PartitionWriter writer;

    private interface Planner {
        void plan(RetentionPolicy.Partition partition, RetentionPolicy.Plan plan) throws IOException;
    }

    @BeforeEach
    void fill() throws IOException {
        writers = StoreWriter.open(Disk.local(), InstantSource.system(), store, StoreSettings.parse(SMALL));
        writer = writers.open(new TopicPartition("orders", 0));
        for (int offset = 0; offset < RECORDS; offset++) {
            writer.append(offset, offset, TimestampType.CREATE, null, new byte[100], List.of());
        }
        writer.flush();
    }

    @AfterEach
    void close() throws IOException {
        writers.close();
    }

    private void apply(Planner planner) throws IOException {
        RetentionPolicy policy = new RetentionPolicy() {
            @Override
            public String name() {
                return "made-up";
            }

            @Override
            public void plan(Partition partition, Plan plan) throws IOException {
                planner.plan(partition, plan);
            }
        };
        LockedPartition partition = writer.partition();
        new RetentionEnforcer(List.of(policy), InstantSource.system(), false, steps::add)
                .apply(partition, partition.writers().get(0));
    }

    private List<Long> offsets(Query query) throws IOException {
        try (Archive archive = Archive.open(List.of(store), warning -> {
                    throw new AssertionError(warning);
                });
                Replay replay = archive.replay(query)) {
            return replay.stream().map(ArchivedRecord::offset).toList();
        }
    }

    private List<String> files() {
        return Arrays.stream(store.resolve("orders-0").toFile().list())
                .filter(name -> name.startsWith("0"))
                .sorted()
                .toList();
    }

    private static void everything(
            RetentionPolicy.Partition partition, RetentionPolicy.Plan plan, RetentionPolicy.RecordFilter keep) {
        if (partition.active().isPresent()) {
            plan.sealActive();
        } else {
            plan.rewrite(partition.sealed(), keep);
        }
    }

    @Test
    void rewriteAsksOnceAboutEachRecordAndMergesWhatIsLeft() throws IOException {
        List<Long> asked = new ArrayList<>();

        apply((partition, plan) ->
                everything(partition, plan, record -> asked.add(record.offset()) && record.offset() % 50 == 7));

        assertThat(asked).isEqualTo(LongStream.range(0, RECORDS).boxed().toList());
        assertThat(offsets(Query.allTopics()))
                .isEqualTo(LongStream.range(0, 20).map(i -> 50 * i + 7).boxed().toList());
        assertThat(offsets(Query.allTopics().from(Instant.ofEpochMilli(900)))).containsExactly(907L, 957L);
        assertThat(files()).hasSize(4);
        assertThat(steps).singleElement().extracting(Removal::records).isEqualTo(980L);
    }

    @Test
    void segmentsThatLoseNothingAreNotWritten() throws IOException {
        Path untouched = store.resolve("orders-0/00000000000000000000.log");
        Object identity = Files.getAttribute(untouched, "fileKey");

        apply((partition, plan) -> plan.rewrite(partition.sealed(), record -> record.offset() != 500));

        assertThat(Files.getAttribute(untouched, "fileKey")).isEqualTo(identity);
        assertThat(offsets(Query.allTopics())).hasSize(RECORDS - 1).doesNotContain(500L);
    }

    @Test
    void segmentsThatAreNotNeighboursAreNotMerged() throws IOException {
        long[] lost = {0};
        apply((partition, plan) -> {
            List<SegmentInfo> chosen =
                    List.of(partition.sealed().get(3), partition.sealed().get(1));
            lost[0] = chosen.stream()
                    .mapToLong(segment -> segment.recordCount() - 1)
                    .sum();
            plan.rewrite(
                    chosen, record -> chosen.stream().anyMatch(segment -> segment.lastOffset() == record.offset()));
        });

        assertThat(offsets(Query.allTopics())).isSorted().hasSize(RECORDS - (int) lost[0]);
    }

    @Test
    void partitionThatLosesEveryRecordStillKnowsWhereItStands() throws IOException {
        apply((partition, plan) -> everything(partition, plan, record -> false));
        assertThat(files()).isEmpty();
        writer.close();

        writer = writers.open(new TopicPartition("orders", 0));
        assertThat(writer.lastOffset()).isEqualTo(RECORDS - 1);
        assertThat(writer.last()).isPresent();
        writer.append(RECORDS + 5, 0, TimestampType.CREATE, null, null, List.of());
        writer.flush();
        assertThat(offsets(Query.allTopics())).containsExactly(RECORDS + 5L);
    }

    @Test
    void memoOutlivesTheWriterAndPassesEndWhenNothingChanges() throws IOException {
        List<String> seen = new ArrayList<>();
        Planner counting = (partition, plan) -> {
            seen.add(partition.memo().orElse(""));
            plan.remember(seen.size() < 2 ? "one" : "two");
            plan.passAgain();
        };
        apply(counting);
        writer.close();
        writer = writers.open(new TopicPartition("orders", 0));
        apply(counting);

        assertThat(seen).containsExactly("", "one", "two", "two");
    }

    static Stream<Planner> wrongPolicies() {
        return Stream.of(
                (partition, plan) -> {
                    plan.deleteOldest(1);
                    throw new IOException("no database");
                },
                (partition, plan) -> {
                    throw new NoClassDefFoundError("Missing");
                },
                (partition, plan) -> plan.rewrite(partition.sealed(), record -> {
                    throw new AssertionError("not written yet");
                }),
                (partition, plan) -> plan.deleteOldest(-1),
                (partition, plan) -> plan.deleteOldest(partition.sealed().size() + 1),
                (partition, plan) -> plan.rewrite(List.of(partition.active().orElseThrow()), record -> false),
                (partition, plan) -> plan.rewrite(partition.sealed(), null),
                (partition, plan) -> plan.remember("x".repeat(9000)),
                (partition, plan) -> {
                    plan.deleteOldest(1);
                    catchThrowable(() -> plan.rewrite(partition.sealed(), record -> false));
                },
                (partition, plan) -> {
                    plan.deleteOldest(1);
                    plan.rewrite(partition.sealed().subList(1, 4), record -> {
                        if (record.offset() == partition.sealed().get(2).lastOffset()) {
                            throw new IllegalStateException("bug");
                        }
                        return record.offset() % 10 == 0;
                    });
                });
    }

    @ParameterizedTest
    @MethodSource("wrongPolicies")
    void wrongPolicyIsNamedAndCostsNothing(Planner planner) throws IOException {
        List<String> before = files();

        assertThatThrownBy(() -> apply(planner))
                .hasMessageContaining("The provider 'made-up' (retention.policy) failed");

        assertThat(files()).isEqualTo(before);
        writer.append(RECORDS, 0, TimestampType.CREATE, null, null, List.of());
        writer.sync();
        assertThat(offsets(Query.allTopics())).hasSize(RECORDS + 1);
    }

    @Test
    void damageStopsAPassEvenIfThePolicyIgnoresIt() throws IOException {
        Path log = store.resolve("orders-0")
                .resolve(files().stream()
                        .filter(name -> name.endsWith(".log"))
                        .toList()
                        .get(2));
        byte[] bytes = Files.readAllBytes(log);
        bytes[500] ^= 1;
        Files.write(log, bytes);
        List<String> before = files();

        assertThatThrownBy(() -> apply((partition, plan) -> {
                    catchThrowable(() -> partition.scan(0, record -> true));
                    plan.deleteOldest(5);
                }))
                .isInstanceOf(DamageException.class);
        assertThatThrownBy(() -> apply((partition, plan) -> plan.rewrite(partition.sealed(), record -> false)))
                .isInstanceOf(DamageException.class);
        assertThat(files()).isEqualTo(before);
    }
}
