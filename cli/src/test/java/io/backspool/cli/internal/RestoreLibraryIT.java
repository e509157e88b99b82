package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.fail;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.UnjudgedRecordException;
import io.backspool.restore.Restore;
import io.backspool.restore.RestorePlan;
import io.backspool.restore.RestorePlan.Outcome;
import io.backspool.restore.RestoreRefusal;
import io.backspool.restore.RestoreRefusedException;
import io.backspool.restore.RestoreRequest;
import io.backspool.restore.TopicPlan;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** A restore through the library's public API alone. */
class RestoreLibraryIT extends RestoreFixture {
    @Test
    void plansAndSendsOnceThenRefusesWithFacts() throws Exception {
        List<ArchivedRecord> records = archive(orders(6, 2, now - HOUR, 1));
        AtomicLong planned = new AtomicLong();
        AtomicLong sent = new AtomicLong();
        try (Archive archive = Archive.open(store());
                Restore restore = Restore.connect(RestoreRequest.of(broker.bootstrapServers()), System.err::println)) {
            try (RestorePlan plan = restore.plan(archive, Query.topics(topic), planned::incrementAndGet)) {
                assertThat(planned).hasValue(6);
                assertThat(plan.topics()).map(TopicPlan::partitions).containsExactly(List.of(0, 1));
                assertThat(exists(topic)).isFalse();

                assertThat(plan.execute(sent::set)).isEqualTo(new Outcome(6, Optional.empty(), false, List.of()));
                assertThat(sent).hasValue(6);
                assertThatIllegalStateException().isThrownBy(() -> plan.execute(sent::set));
            }
            assertSameRecords(consumed(topic), expected(records));

            assertThatExceptionOfType(RestoreRefusedException.class)
                    .isThrownBy(() -> restore.plan(archive, Query.topics(topic), () -> {}))
                    .satisfies(e ->
                            assertThat(e.refusals()).containsExactly(new RestoreRefusal.NotEmpty(topic, topic, 6)));
        }
    }

    @Test
    void appendWhoseFilterFailsInTheSecondPassIsResumedAndSaysThatItLeftOneOut() throws Exception {
        List<ArchivedRecord> records = archive(orders(6, 1, now - HOUR, 1));
        AtomicBoolean fails = new AtomicBoolean();
        Query query = Query.topics(topic).filter("test", () -> record -> {
            if (record.offset() == 0) {
                throw new UnjudgedRecordException("it is the first");
            }
            if (record.offset() == 4 && fails.get()) {
                throw new ArithmeticException("overflow");
            }
            return true;
        });
        RestoreRequest append = RestoreRequest.of(broker.bootstrapServers()).mode(RestoreRequest.Mode.APPEND);
        try (Archive archive = Archive.open(List.of(store()), warning -> {})) {
            Outcome first;
            try (Restore restore = Restore.connect(append, System.err::println);
                    RestorePlan plan = restore.plan(archive, query, () -> {})) {
                fails.set(true);
                first = plan.execute(sent -> {});
            }
            assertThat(first.failure().orElseThrow()).contains("overflow");

            fails.set(false);
            try (Restore restore = Restore.connect(append.resumeAt(first.resumeAt()), System.err::println);
                    RestorePlan plan = restore.plan(archive, query, () -> {})) {
                assertThat(plan.execute(sent -> {}).failure()).isEmpty();
                assertThat(plan.isExact()).isFalse();
            }
        }
        assertSameRecords(consumed(topic), expected(records.subList(1, 6)));
    }

    @Test
    void queryThatFollowsIsRefusedBecauseItsPlanWouldNeverEnd() throws Exception {
        archive(orders(6, 2, now - HOUR, 1));
        try (Archive archive = Archive.open(store());
                Restore restore = Restore.connect(RestoreRequest.of(broker.bootstrapServers()), System.err::println)) {
            assertThatExceptionOfType(BadInputException.class)
                    .isThrownBy(() -> restore.plan(archive, Query.topics(topic).follow(), () -> fail("It was read.")))
                    .withMessageContaining("cannot follow");
        }
    }

    @Test
    void theExampleOfTheManualRestoresItsTopic() throws Exception {
        List<ArchivedRecord> records = archive(orders(6, 2, now - HOUR, 1));
        String example = Files.readString(Path.of("../docs/restore.md"))
                .replaceFirst("(?s).*?```java\n(.*?)```.*", "$1")
                .replace("kafka:9092", broker.bootstrapServers())
                .replace("\"archive\"", "\"" + store() + "\"")
                .replace("orders", topic)
                .replace("retry", topic + "-retry");
        Path source = Files.writeString(dir.resolve("Example.java"), """
                import io.backspool.*;
                import io.backspool.restore.*;
                import java.nio.file.Path;
                import java.util.*;
                class Example { public static void main(String[] args) throws Exception { %s } }
                """.formatted(example));

        Process java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        source.toString())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(java.getInputStream().readAllBytes(), UTF_8)).contains(topic + "-retry: 6");
        assertThat(java.waitFor()).isZero();
        assertSameRecords(consumed(topic + "-retry"), expected(records));
    }
}
