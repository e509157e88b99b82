package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A connection breaks, and a restore must find out what became of the records that were on their way. */
class RestoreLostAnswerIT extends RestoreFixture {
    private List<ArchivedRecord> records = List.of();

    @BeforeEach
    void archiveSeveralRequestsOfRecords() throws IOException {
        records = archive(yearOldOrders(15_000, 1));
        broker.createTopic(topic, 1, Map.of("retention.ms", "-1", "max.message.bytes", "200000"));
    }

    /** Another application's record, which has no key. Returns its offset. */
    private long writeAnother() {
        return broker.produce(List.of(new ProducerRecord<>(topic, 0, null, "another".getBytes(UTF_8))))
                .get(0)
                .offset();
    }

    private List<Seen> restored() {
        return consumed(topic).stream().filter(seen -> seen.key() != null).toList();
    }

    private static String resumePoints(Run failed) {
        assertThat(failed.exitCode()).as(failed.err()).isEqualTo(1);
        Matcher advice = Pattern.compile("--resume-at (\\S+@\\d+\\S*)\\s*$").matcher(failed.err());
        assertThat(advice.find()).as(failed.err()).isTrue();
        return advice.group(1);
    }

    /** The broker stores a request, and is not heard from again. */
    private Run appendUntilTheClusterIsGone(String timestamps, Object... more) throws IOException {
        AtomicBoolean gone = new AtomicBoolean();
        Path config = clientConfig("request.timeout.ms=3500", "delivery.timeout.ms=4000");
        BrokerProxy.Fault outage = exchange -> {
            if (exchange.isProduce(3)) {
                gone.set(true);
                exchange.forward();
            }
            if (gone.get()) {
                exchange.cut();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(outage, broker)) {
            Stream<Object> options =
                    Stream.of("--execute", "--append", "--timestamps", timestamps, "--command-config", config);
            return restoreTo(
                    proxy.address(), Stream.concat(options, Stream.of(more)).toArray());
        }
    }

    @Test
    void anAppendFindsItsRecordsAmongThoseOfOthers() throws IOException {
        writeAnother();
        BrokerProxy.Fault losses = exchange -> {
            if (exchange.isProduce(1) || exchange.isProduce(4)) {
                writeAnother();
                if (exchange.isProduce(4)) {
                    exchange.forward();
                    writeAnother();
                }
                exchange.cut();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(losses, broker)) {
            assertThat(restoreTo(proxy.address(), "--execute", "--append")
                            .succeeded()
                            .err())
                    .contains("Restored 15,000 records");
        }

        assertSameRecords(restored(), expected(records));
    }

    /** The broker stores a request and then another application's record, and its answer is lost. */
    private Run appendRestampedBesideAnother(String target) throws IOException {
        BrokerProxy.Fault loss = exchange -> {
            if (exchange.isProduce(3)) {
                exchange.forward();
                broker.produce(List.of(new ProducerRecord<>(target, 0, null, "another".getBytes(UTF_8))));
                exchange.cut();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(loss, broker)) {
            return restoreTo(
                    proxy.address(), "--execute", "--append", "--timestamps", "now", "--rename", topic + "=" + target);
        }
    }

    @Test
    void anAppendFindsTheRecordsThatItRestampedAmongThoseOfOthers() throws IOException {
        appendRestampedBesideAnother(topic).succeeded();

        assertThat(restored()).allMatch(seen -> seen.timestamp() >= now);
        assertThat(restored().stream().map(Seen::key).toList())
                .isEqualTo(expected(records).stream().map(Seen::key).toList());
    }

    @Test
    void recordsThatTheBrokerRestampedAreNotTakenForLost() throws IOException {
        String target = topic + "-stamped";
        broker.createTopic(target, 1, Map.of("message.timestamp.type", "LogAppendTime", "max.message.bytes", "200000"));

        Run run = appendRestampedBesideAnother(target);

        assertThat(resumePoints(run)).startsWith(target + "-0=");
        assertThat(run.err()).contains("Cannot tell");
    }

    @Test
    void theSearchForLateRequestsDoesNotFetchOnceForEachRecordOfOthers() throws IOException {
        AtomicInteger fetchesSinceProduce = new AtomicInteger();
        BrokerProxy.Fault busyTopic = exchange -> {
            if (exchange.isProduce(1)) {
                exchange.cut();
            } else if (exchange.is(ApiKeys.PRODUCE)) {
                writeAnother();
                fetchesSinceProduce.set(0);
            } else if (exchange.is(ApiKeys.FETCH)) {
                fetchesSinceProduce.incrementAndGet();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(busyTopic, broker)) {
            restoreTo(proxy.address(), "--execute", "--append", "--command-config", clientConfig("batch.size=80000"))
                    .succeeded();

            assertThat(fetchesSinceProduce).hasValueBetween(1, proxy.produceRequests() / 2);
        }
        assertSameRecords(restored(), expected(records));
    }

    @Test
    void batchesKeepToTheUsersLimitOnRequests() throws IOException {
        AtomicInteger largest = new AtomicInteger();
        try (BrokerProxy proxy =
                new BrokerProxy(exchange -> largest.accumulateAndGet(exchange.request.length, Math::max), broker)) {
            restoreTo(proxy.address(), "--execute", "--command-config", clientConfig("max.request.size=100000"))
                    .succeeded();
        }

        // The producer does not count a request's own header.
        assertThat(largest).hasValueBetween(50_000, 101_000);
    }

    @Test
    void aCountThatWasGivenByHandLastsThroughAnotherFailure() throws IOException {
        archive(List.of(order(1, now, "counted").build()));
        String target = topic + "-wide";
        String rename = "--rename=" + topic + "=" + target;
        broker.createTopic(target, 2, Map.of("retention.ms", "-1", "max.message.bytes", "200000"));
        restore("--execute", rename, "--partition", 1).succeeded();
        broker.produce(List.of(new ProducerRecord<>(target, 1, null, "another".getBytes(UTF_8))));

        String points = resumePoints(
                appendUntilTheClusterIsGone("keep", rename, "--resume-at", target + "-0=0," + target + "-1=1"));
        restore("--execute", "--append", rename, "--resume-at", points).succeeded();

        assertThat(consumed(target).size()).isEqualTo(records.size() + 2);
    }

    @Test
    void anotherWritersRecordIsNotTakenForOneThatWasLost() throws IOException {
        BrokerProxy.Fault loss = exchange -> {
            if (exchange.isProduce(3)) {
                writeAnother();
                exchange.cut();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(loss, broker)) {
            Run run = restoreTo(proxy.address(), "--execute");

            assertThat(run.exitCode()).isEqualTo(1);
            assertThat(run.err()).contains("Something else is writing to " + topic + "-0");
            assertThat(proxy.produceRequests()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @CsvSource({"--append, false", "--append, true", "--resume, false"})
    void aRequestThatArrivesAfterItWasSentAgainIsReported(String mode, boolean cutAgain) throws IOException {
        CountDownLatch sentAgain = new CountDownLatch(1);
        CountDownLatch arrived = new CountDownLatch(1);
        BrokerProxy.Fault straggler = exchange -> {
            if (exchange.isProduce(3)) {
                exchange.cut();
                sentAgain.await();
                exchange.forward();
                arrived.countDown();
            } else if (exchange.isProduce(5)) {
                sentAgain.countDown();
                arrived.await();
                if (cutAgain) {
                    exchange.forward();
                    exchange.cut();
                }
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(straggler, broker)) {
            Run run = restoreTo(proxy.address(), "--execute", mode);

            assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
            assertThat(run.err()).contains(topic + "-0", "twice");
        }
    }

    @Test
    void aRequestOfTheFailedRunThatArrivesDuringTheNextIsReported() throws IOException {
        CountDownLatch sentAgain = new CountDownLatch(1);
        CountDownLatch arrived = new CountDownLatch(1);
        BrokerProxy.Fault straggler = exchange -> {
            if (exchange.isProduce(3)) {
                sentAgain.await();
                exchange.forward();
                arrived.countDown();
            } else if (exchange.isProduce(5)) {
                sentAgain.countDown();
                arrived.await();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(straggler, broker)) {
            Path config = clientConfig("delivery.timeout.ms=3000");
            String points =
                    resumePoints(restoreTo(proxy.address(), "--execute", "--append", "--command-config", config));

            Run run = restoreTo(proxy.address(), "--execute", "--append", "--resume-at", points);

            assertThat(run.exitCode()).as(run.err()).isEqualTo(1);
            assertThat(run.err()).contains(topic + "-0", "twice");
        }
    }

    @Test
    void anAppendThatCannotKnowItsOutcomeSaysHowToGoOn() throws IOException {
        writeAnother();
        String points = resumePoints(appendUntilTheClusterIsGone("keep"));
        writeAnother();

        restore("--execute", "--append", "--resume-at", points, "--from-offset", 1)
                .refused("Cannot resume", "options of the first run");
        restore("--execute", "--append", "--resume-at", points).succeeded();
        assertThat(restore("--execute", "--append", "--resume-at", points)
                        .succeeded()
                        .err())
                .contains("Restored 0 records");

        assertSameRecords(restored(), expected(records));
    }

    @Test
    void restampedRecordsAmongThoseOfOthersAreLeftToTheUserToCount() throws IOException {
        String points = resumePoints(appendUntilTheClusterIsGone("now"));
        writeAnother();
        String counted = topic + "-0=" + restored().size();

        restore("--execute", "--append", "--timestamps", "now", "--resume-at", points)
                .refused("Cannot tell", counted);
        restore("--execute", "--append", "--timestamps", "now", "--resume-at", counted)
                .succeeded();

        assertThat(restored().stream().map(Seen::key).toList())
                .isEqualTo(expected(records).stream().map(Seen::key).toList());
    }

    @Test
    void recordsThatWereDeletedMeanwhileAreNotTakenForLost() throws IOException {
        BrokerProxy.Fault deletion = exchange -> {
            if (exchange.isProduce(3)) {
                exchange.forward();
                broker.admin()
                        .deleteRecords(
                                Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(writeAnother())))
                        .all()
                        .get();
                exchange.cut();
            }
        };
        try (BrokerProxy proxy = new BrokerProxy(deletion, broker)) {
            Run run = restoreTo(proxy.address(), "--execute", "--append");

            assertThat(resumePoints(run)).startsWith(topic + "-0=");
            assertThat(run.err()).contains("Cannot tell", "deleted");
            assertThat(proxy.produceRequests()).isEqualTo(3);
        }
    }

    @Test
    void resumePointsThatMakeNoSenseAreRefused() {
        restore("--resume-at", topic + "-0=1@1").refused("--append");
        restore("--append", "--resume-at", "1@1").refused("TOPIC-PARTITION=COUNT");
        restore("--append", "--resume-at", topic + "-1=1").refused(topic + "-1", "no records for");
        restore("--append", "--resume-at", topic + "-0=15001").refused("only 15,000");
        restore("--append", "--resume-at", topic + "-0=1@9").refused("Cannot resume", "offset 9");
        restore("--append", "--resume-at", topic + "-0=1," + topic + "-0=2").refused("twice");
    }
}
