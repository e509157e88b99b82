package io.backspool.gateway.internal.net;

import static io.backspool.gateway.internal.WireClient.fetchOf;
import static io.backspool.gateway.internal.WireClient.offsetsIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.backspool.Query;
import io.backspool.gateway.internal.TestGateway;
import io.backspool.gateway.internal.WireClient;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.VoteRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ConnectionTest {
    private static final Duration NEVER = Duration.ofHours(1);
    private static final Duration SOON = Duration.ofMillis(200);
    private static final int LARGE = 12 << 20;

    @TempDir
    static Path store;

    private final List<AutoCloseable> opened = new ArrayList<>();

    @BeforeAll
    static void write() throws IOException {
        TestGateway.write(store, "orders", 1, 3);
        TestGateway.writeSized(store, "large", 0, LARGE);
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    private TestGateway start(Limits limits) throws IOException {
        TestGateway gateway = TestGateway.start(store, Query.allTopics(), ListenerSettings.loopback(), limits);
        opened.add(gateway);
        return gateway;
    }

    private WireClient connect(TestGateway gateway) throws IOException {
        WireClient client = WireClient.connect(gateway);
        opened.add(client);
        return client;
    }

    private static ListenerSettings at(int port, Optional<InetSocketAddress> advertised) {
        return new ListenerSettings(
                new InetSocketAddress("127.0.0.1", port), advertised, Optional.empty(), Optional.empty(), false);
    }

    static Stream<Arguments> badInput() {
        byte[] fetch = WireClient.frame(fetchOf("orders", 1, 0), 12, 0);
        byte[] cut = ByteBuffer.wrap(Arrays.copyOf(fetch, 40)).putInt(36).array();
        MetadataRequestData inflating = new MetadataRequestData()
                .setTopics(Collections.nCopies(100_000, new MetadataRequestTopic().setName("")));
        byte[] notUtf8 = WireClient.frame(fetchOf("x".repeat(11_000), 1, 0), 12, 0);
        Arrays.fill(notUtf8, 100, 10_900, (byte) 0xff);
        return Stream.of(
                arguments("string of more than 32,000 bytes", notUtf8),
                arguments("speaks HTTP", "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8)),
                arguments("speaks TLS", HexFormat.of().parseHex("16030100c401")),
                arguments(
                        "4,194,305 bytes, and the limit is 4.0 MiB",
                        HexFormat.of().parseHex("00400001")),
                arguments("4,294,967,295 bytes", HexFormat.of().parseHex("ffffffff")),
                arguments("shorter than a header", new byte[4]),
                arguments("unknown key 32000", HexFormat.of().parseHex("000000087d00000000000000")),
                arguments("Vote, which is not offered", WireClient.frame(new VoteRequestData(), 0, 0)),
                arguments("version 13 of Fetch", WireClient.frame(new FetchRequestData(), 13, 0)),
                arguments("Fetch request of version 12 is malformed", cut),
                arguments("more than 250,000 fields", WireClient.frame(inflating, 9, 0)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badInput")
    void badInputClosesOnlyItsConnectionWithOneWarning(String cause, byte[] input) throws IOException {
        TestGateway gateway = start(Limits.ofThisJvm());
        WireClient good = connect(gateway);
        for (int time = 0; time < 2; time++) {
            WireClient bad = connect(gateway);
            bad.write(input);
            assertThat(bad.awaitClose()).isZero();
        }
        good.assertServed();
        assertThat(gateway.warnings()).singleElement().asString().contains("from 127.0.0.1:", cause);
    }

    @Test
    void tooNewApiVersionsIsAnsweredInVersion0() throws IOException {
        WireClient client = connect(start(Limits.ofThisJvm()));
        client.send(new ApiVersionsRequestData(), 5);
        ApiVersionsResponseData response = client.receive(new ApiVersionsResponseData(), 0);
        assertThat(response.errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION.code());
        assertThat(response.apiKeys().find(ApiKeys.API_VERSIONS.id).maxVersion())
                .isEqualTo((short) 4);
        client.assertServed();
    }

    @Test
    void responsesKeepTheOrderOfTheirRequests() throws IOException {
        WireClient client = connect(start(Limits.ofThisJvm()));
        client.send(fetchOf("orders", 1000, 3).setMaxWaitMs(200), 12);
        // More than the gateway reads ahead.
        for (int request = 0; request < 1000; request++) {
            client.send(new ApiVersionsRequestData(), 0);
        }
        assertThat(offsetsIn(client.receiveFetch().get(0))).isEmpty();
        for (int request = 0; request < 1000; request++) {
            client.receive(new ApiVersionsResponseData(), 0);
        }
    }

    @Test
    void produceOfOneMebibyteGetsItsRefusal() throws IOException {
        ProduceRequestData request = new ProduceRequestData().setAcks((short) -1);
        MemoryRecords records = MemoryRecords.readableRecords(ByteBuffer.allocate(1 << 20));
        request.topicData()
                .add(new TopicProduceData()
                        .setName("orders")
                        .setPartitionData(List.of(new PartitionProduceData().setRecords(records))));
        ProduceResponseData response = connect(start(Limits.ofThisJvm())).ask(request, 9, new ProduceResponseData());
        assertThat(response.responses().iterator().next().partitionResponses())
                .singleElement()
                .matches(partition -> partition.errorCode() != 0);
    }

    @Test
    void advertisesTheSettingOrElseTheAddressThatWasReached() throws IOException {
        assertThat(advertised(Optional.empty())).isEqualTo("127.0.0.1:bound");
        assertThat(advertised(Optional.of(InetSocketAddress.createUnresolved("tunnel.invalid", 0))))
                .isEqualTo("tunnel.invalid:bound");
        assertThat(advertised(Optional.of(InetSocketAddress.createUnresolved("tunnel.invalid", 9))))
                .isEqualTo("tunnel.invalid:9");
    }

    private String advertised(Optional<InetSocketAddress> setting) throws IOException {
        try (TestGateway gateway = TestGateway.start(store, Query.allTopics(), at(0, setting))) {
            MetadataResponseData.MetadataResponseBroker broker = connect(gateway)
                    .ask(new MetadataRequestData(), 9, new MetadataResponseData())
                    .brokers()
                    .iterator()
                    .next();
            return broker.host() + ":" + (broker.port() == gateway.port() ? "bound" : broker.port());
        }
    }

    @Test
    void portInUseIsRefusedAndClosingEndsAllThreadsAndFreesThePort() throws IOException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        TestGateway gateway = TestGateway.start(store);
        ListenerSettings samePort = at(gateway.port(), Optional.empty());
        WireClient waiting = connect(gateway);
        waiting.assertServed();
        waiting.send(fetchOf("orders", 1000, 3).setMaxWaitMs(30_000), 12);
        assertThatThrownBy(() -> TestGateway.start(store, Query.allTopics(), samePort))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(gateway.bootstrap(), "in use", "--listen");

        gateway.close();

        assertThat(waiting.awaitClose()).isZero();
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .extracting(Thread::getName)
                .noneMatch(name -> name.startsWith("backspool-gateway") || name.contains("EventExecutor"));
        TestGateway.start(store, Query.allTopics(), samePort).close();
    }

    @Test
    void portThatAnotherProgramHasOnIpv6LoopbackIsRefused() throws IOException {
        InetAddress ipv6 = InetAddress.getByName("::1");
        assumeTrue(NetworkInterface.getByInetAddress(ipv6) != null);
        ListenerSettings samePort;
        try (TestGateway gateway = TestGateway.start(store);
                WireClient client = new WireClient(new Socket(ipv6, gateway.port()))) {
            client.assertServed();
            samePort = at(gateway.port(), Optional.empty());
        }
        try (ServerSocket other = new ServerSocket(samePort.address().getPort(), 1, ipv6)) {
            assertThatThrownBy(() -> TestGateway.start(store, Query.allTopics(), samePort))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContainingAll("[::1]:" + other.getLocalPort(), "localhost", "--listen");
        }
        TestGateway.start(store, Query.allTopics(), samePort).close();
    }

    @Test
    void slowClientThatComesBackGetsTheTimeThatItNeeds() throws Exception {
        Duration stall = Duration.ofMillis(50);
        TestGateway gateway = start(new Limits(100, 1 << 20, LARGE * 3L / 2, NEVER, NEVER, stall));
        FetchRequestData large = fetchOf("large", 1, 0);
        await().pollInSameThread().ignoreExceptionsInstanceOf(IOException.class).until(() -> {
            try (WireClient slow = WireClient.connect(gateway);
                    WireClient rival = WireClient.connect(gateway)) {
                slow.send(large, 12);
                await().pollInterval(Duration.ofMillis(5)).until(slow::hasBytes);
                rival.send(large, 12);
                Thread.sleep(stall.multipliedBy(5).toMillis());
                return offsetsIn(slow.receiveFetch().get(0)).equals(List.of(0L));
            }
        });
    }

    @Test
    void idleConnectionIsClosedButALongPollIsNot() throws IOException {
        TestGateway gateway = start(new Limits(10, 1 << 20, 1 << 20, SOON.multipliedBy(2), NEVER, SOON));
        WireClient idle = connect(gateway);
        idle.write(new byte[] {0, 0, 1, 0, 0});
        assertThat(connect(gateway).fetch(fetchOf("orders", 1000, 3).setMaxWaitMs(700)))
                .hasSize(1);
        assertThat(idle.awaitClose()).isZero();
    }

    @Test
    void newConnectionIsRefusedWhileAllAreBusyAndTakesThePlaceOfASilentOne() throws Exception {
        TestGateway full = start(new Limits(1, 1 << 20, 1 << 20, NEVER, NEVER, NEVER));
        WireClient first = connect(full);
        first.assertServed();
        assertThat(connect(full).awaitClose()).isZero();
        first.assertServed();
        assertThat(full.warnings()).singleElement().asString().contains("limit of 1 connection is reached");

        TestGateway gateway = start(new Limits(2, 1 << 20, 1 << 20, NEVER, NEVER, SOON));
        WireClient polling = connect(gateway);
        polling.send(fetchOf("orders", 1000, 3).setMaxWaitMs(1000), 12);
        WireClient silent = connect(gateway);
        await().pollDelay(SOON)
                .ignoreExceptions()
                .untilAsserted(() -> connect(gateway).assertServed());
        assertThat(silent.awaitClose()).isZero();
        assertThat(polling.receiveFetch()).hasSize(1);
    }

    @Test
    void halfSentRequestsLoseTheirMemoryToOthers() throws IOException {
        TestGateway gateway = start(new Limits(100, 1 << 20, 1 << 20, NEVER, NEVER, NEVER));
        byte[] half = ByteBuffer.allocate(200 << 10).putInt(400 << 10).array();
        WireClient oldest = connect(gateway);
        oldest.write(half);
        for (int client = 0; client < 20; client++) {
            connect(gateway).assertServed();
            connect(gateway).write(half);
        }
        assertThat(oldest.awaitClose()).isZero();

        MetadataRequestData large = new MetadataRequestData()
                .setTopics(Collections.nCopies(2000, new MetadataRequestTopic().setName("x".repeat(100))));
        assertThat(connect(gateway).ask(large, 9, new MetadataResponseData()).topics())
                .isNotEmpty();
        assertThat(gateway.warnings()).singleElement().asString().contains("unfinished requests");
    }

    @Test
    void clientsThatDoNotReadLoseTheirRecordsOnlyWhenOthersWantTheMemory() throws Exception {
        TestGateway gateway = start(new Limits(100, 1 << 20, LARGE * 3L / 2, NEVER, NEVER, SOON));
        FetchRequestData large = fetchOf("large", 1, 0);
        WireClient slow = connect(gateway);
        slow.send(large, 12);
        Thread.sleep(SOON.multipliedBy(2).toMillis());
        assertThat(offsetsIn(slow.receiveFetch().get(0))).containsExactly(0L);
        assertThat(gateway.warnings()).isEmpty();

        slow.send(large, 12);
        await().until(slow::hasBytes);
        connect(gateway).send(large, 12);
        try (WireClient leaving = WireClient.connect(gateway)) {
            leaving.send(large, 12);
        }
        WireClient good = connect(gateway);
        assertThat(offsetsIn(good.fetch(fetchOf("orders", 1 << 20, 0)).get(0))).hasSize(3);
        assertThat(offsetsIn(good.fetch(large).get(0))).containsExactly(0L);
        assertThat(slow.awaitClose()).isLessThan(LARGE);
        assertThat(gateway.warnings()).singleElement().asString().contains("does not read its records");
    }
}
