package io.backspool.cli.internal;

import static io.backspool.cli.internal.RunningConsole.HTTP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** The console's HTTP API, held against the commands whose options it takes. */
@Timeout(120)
class ConsoleApiTest {
    @TempDir
    static Path dir;

    private static Path store;
    private static RunningConsole console;

    @BeforeAll
    static void start() throws IOException {
        store = TroubledStore.write(dir.resolve("store"));
        console = new RunningConsole(store, "--max-queries", 2);
    }

    @AfterAll
    static void stop() {
        console.close();
    }

    private static Run replay(String... parameters) {
        return Run.replay(
                store, Stream.of(parameters).map(parameter -> "--" + parameter).toArray());
    }

    /** What a client that speaks HTTP by hand is sent, up to the connection's end. */
    private static String raw(String target, String... headers) throws IOException {
        try (Socket socket = open(
                target,
                Stream.concat(Stream.of(headers), Stream.of("Connection: close"))
                        .toArray(String[]::new))) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static Socket open(String target, String... headers) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), console.port());
        socket.getOutputStream()
                .write(("GET " + target + " HTTP/1.1\r\n" + String.join("\r\n", headers) + "\r\n\r\n").getBytes(UTF_8));
        return socket;
    }

    private static String bearer() {
        return "Authorization: Bearer " + console.token();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "topic=clicks,reborn",
                "topic=clicks|topic=odd|order=time|from=2026-12-25 10:00|to=59m ago|zone=Europe/Berlin|encoding=base64",
                "topic=payments,logins,orders|decode|where=value.customer_id == \"cust-0042\"",
                "topic=clicks|partition=1|key=user-1|header=source=web|contains=cart|last-per-key",
                "topic=clicks|format=csv|select=offset, value.user.id as user|max-messages=7",
                "include=leg.*|key-format=long|decode|format=%k %t\\n"
            })
    void recordsAreExactlyWhatAReplayPrints(String options) throws Exception {
        String[] parameters = options.split("\\|");

        assertThat(console.get("records", parameters))
                .isEqualTo(replay(parameters).succeeded().out());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "topic=clikcs",
                "from=09:00",
                "where=value.a = 1",
                "partition=x",
                "order=up",
                "include=(",
                "zone=Mars"
            })
    void badInputIsRefusedWithTheCommandsMessage(String parameter) throws Exception {
        HttpResponse<String> response = console.send("records", parameter);
        String message = replay(parameter)
                .err()
                .replaceFirst("^Error: ", "")
                .replaceFirst("\nSee `.*", "")
                .stripTrailing();

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).isEqualTo("{\"error\":\"" + message.replace("\n", "\\n") + "\"}\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "store=/", "cursor=c", "output=o", "schema-registry=http://127.0.0.1:1", "value-format=avro:a.avsc",
                "key-format=protobuf:a.proto", "wher=true", "decode=yes", "resume=", "after=1"
            })
    void aRequestNamesNoPathOrAddressAndNothingIsIgnored(String parameter) throws Exception {
        assertThat(console.send("records", "topic=orders", parameter).statusCode())
                .isEqualTo(400);
    }

    @Test
    void valuesAreOnlyEverValues() throws Exception {
        assertThat(console.get("records", "topic=clicks", "contains=--follow")).isEmpty();
        assertThat(console.get("records", "topic=clicks", "key=@" + store.resolve("backspool.properties")))
                .isEmpty();
        assertThat(raw("/api/v1/records?topic=orders&key=%zz", "Host: localhost", bearer()))
                .startsWith("HTTP/1.1 400");
    }

    @Test
    void onlyTheTokenOrItsCookieOpensTheApi() throws Exception {
        HttpResponse<String> session = HTTP.send(
                HttpRequest.newBuilder(console.request("session"), (name, value) -> true)
                        .POST(HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        String setCookie = session.headers().firstValue("Set-Cookie").orElseThrow();
        String cookie = "Cookie: " + setCookie.replaceFirst(";.*", "");
        String host = "Host: 127.0.0.1:" + console.port();

        assertThat(setCookie).contains("HttpOnly", "SameSite=Strict").doesNotContain(console.token());
        assertThat(raw("/api/v1/topics", host, cookie)).startsWith("HTTP/1.1 200");
        assertThat(raw("/api/v1/topics", host, cookie, "Sec-Fetch-Site: same-site"))
                .startsWith("HTTP/1.1 401");
        assertThat(raw("/api/v1/topics", host, bearer() + "x")).startsWith("HTTP/1.1 401");
        for (String endpoint : List.of("topics", "timeline", "records", "groups", "topics/")) {
            assertThat(raw("/api/v1/" + endpoint, host)).startsWith("HTTP/1.1 401");
        }
        assertThat(raw("/api/v1/topics", "Host: rebound.example", bearer())).startsWith("HTTP/1.1 403");
        assertThat(raw("/", host)).startsWith("HTTP/1.1 200").contains("Content-Security-Policy: default-src 'none'");
        assertThat(raw("/page/..%2Fopenapi.yaml", host)).matches("(?s)HTTP/1.1 40[04].*");
    }

    @Test
    void aFailureCutsTheConnectionAfterTheRecordsBeforeIt() throws Exception {
        String cut = raw("/api/v1/records?topic=rotten", "Host: localhost", bearer());

        assertThat(cut).contains("Transfer-Encoding: chunked", "\"offset\":19,").doesNotEndWith("0\r\n\r\n");
        for (String options : List.of(
                "topic=rotten", "topic=rotten|skip-damaged", "topic=odd|decode", "topic=odd|where=has(value.id)")) {
            assertThatThrownBy(() -> console.send("records", options.split("\\|")))
                    .as(options)
                    .isInstanceOf(IOException.class);
        }
        assertThat(console.send("records", "topic=rotten", "from-offset=25").statusCode())
                .isEqualTo(500);
        assertThat(console.get("records", "topic=odd", "decode", "allow-incomplete"))
                .isEqualTo(replay("topic=odd", "decode").out());
    }

    @Test
    void aClientThatCouldNotTellACutIsRefused() throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), console.port())) {
            socket.getOutputStream()
                    .write(("GET /api/v1/records?topic=orders HTTP/1.0\r\nHost: localhost\r\n" + bearer() + "\r\n\r\n")
                            .getBytes(UTF_8));

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains(" 400 ", "needs HTTP/1.1");
        }
    }

    @Test
    void eventsTellOfTheWindowWarningsAndFailures() throws Exception {
        assertThat(console.get(
                        "records", "topic=odd", "last=1h", "where=value.id > 0", "max-record-bytes=100", "events"))
                .containsSubsequence(
                        "{\"event\":\"start\",\"from\":" + TroubledStore.START + ",\"to\":" + Run.NOW.toEpochMilli(),
                        "{\"event\":\"large\",\"topic\":\"odd\"",
                        "{\"topic\":\"odd\",\"partition\":0,\"offset\":1",
                        "{\"event\":\"warning\"",
                        "schema 99")
                .endsWith("{\"event\":\"end\",\"records\":2,\"exact\":false,\"unjudged\":1,\"undecoded\":0}\n");
        assertThat(console.get("records", "topic=rotten", "events"))
                .containsSubsequence("\"offset\":19,", "\"event\":\"error\"")
                .endsWith("\"damage\":true}\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"resume", "after"})
    void pagesAddUpToTheWholeAlsoAmongEqualTimestamps(String by) throws Exception {
        List<String> selection =
                List.of("topic=clicks,reborn", "order=time", "from=2026-12-25 09:29", "to=2026-12-25 09:31");
        List<String> records = new ArrayList<>();
        String position = by.equals("resume") ? "resume=" : "events";
        for (int before = -1; before < records.size(); ) {
            before = records.size();
            List<String> parameters = new ArrayList<>(selection);
            parameters.addAll(new LinkedHashSet<>(List.of("events", "max-messages=97", position)));
            List<String> lines = console.get("records", parameters.toArray(String[]::new))
                    .lines()
                    .toList();
            lines.stream().filter(line -> line.startsWith("{\"topic\"")).forEach(records::add);
            position = by.equals("resume")
                    ? lines.get(lines.size() - 1).replaceFirst(".*\"resume\":\"(.*)\"}", "resume=$1")
                    : records.get(records.size() - 1)
                            .replaceFirst(
                                    "\\{\"topic\":\"(\\w+)\",\"partition\":(\\d)(?:,\"generation\":(\\d))?,\"offset\":(\\d+).*\"ts\":(\\d+).*",
                                    "after=$5:$1:$2:0$3:$4");
        }

        assertThat(records)
                .hasSize(722)
                .isEqualTo(
                        replay(selection.toArray(String[]::new)).out().lines().toList());
    }

    @Test
    void aTimelineHasCountsAndGaps() throws Exception {
        long minute = 60_000;

        assertThat(console.get("timeline", "topic=clicks", "where=value.status == 'FAILED'", "bucket=10m"))
                .contains(
                        "\"intervals\":[{\"from\":" + (TroubledStore.START + 30 * minute) + ",\"to\":"
                                + (TroubledStore.START + 40 * minute) + ",\"records\":600}]",
                        "\"exact\":true");
        assertThat(console.get("timeline", "topic=gappy,reborn"))
                .contains(
                        "{\"kind\":\"gap\",\"topic\":\"gappy\",\"partition\":0,\"generation\":0,\"first_offset\":20,\"last_offset\":39,\"from\":"
                                + (TroubledStore.START + 19 * minute) + ",\"to\":" + (TroubledStore.START + 40 * minute)
                                + "}",
                        "{\"kind\":\"recreated\",\"topic\":\"reborn\"");
        assertThat(console.get("timeline", "topic=gappy", "to=2026-12-25 09:10"))
                .contains("\"gaps\":[]");
    }

    @Test
    void topicsShowGapsRecreationAndTheDamageThatWasMet() throws Exception {
        console.get("records", "topic=rotten", "events");

        assertThat(console.get("topics"))
                .containsPattern("\"gappy\"[^}]*\"gaps\":1,")
                .containsPattern("\"reborn\"[^}]*\"recreated\":true")
                .containsPattern("\"rotten\"[^}]*\"damaged_ranges\":1")
                .containsPattern(
                        "\"clicks\",\"partitions\":3[^}]*\"records\":4200[^}]*\"gaps\":0,\"remote_only_offsets\":0,\"doubts\":0,\"damaged_ranges\":0,\"recreated\":false");
    }

    @Test
    void groupsAreWhatTheCommandPrints() throws Exception {
        String printed = Run.of("groups", "--store", store, "--json", "--group", "billing", "--at", "2026-12-25 09:05")
                .succeeded()
                .out();

        assertThat(console.get("groups", "topic=payments", "group=billing", "at=2026-12-25 09:05"))
                .isEqualTo("{\"positions\":" + printed.replaceAll("\\s", "") + ",\"warnings\":[],\"problems\":[]}\n");
    }

    @Test
    void queriesPastTheLimitAreRefusedUntilAClientGoes() throws Exception {
        // These never write, so only watching the connection can tell that it has closed.
        String silent = "/api/v1/records?topic=orders&follow&key=none";
        try (Socket first = open(silent, "Host: localhost", bearer());
                Socket second = open(silent, "Host: localhost", bearer())) {
            await().until(() -> console.send("topics").statusCode() == 429);
            assertThat(console.send("topics").body()).contains("limit of 2 queries", "--max-queries");
            assertThat(first.getInputStream().available()
                            + second.getInputStream().available())
                    .isZero();
        }

        await().until(() -> !RunningConsole.isScanning());
        assertThat(console.get("topics")).contains("clicks");
    }

    @ParameterizedTest
    @ValueSource(strings = {"topics", "timeline", "records", "groups"})
    void theOpenApiFileHasEveryParameter(String endpoint) throws Exception {
        Map<String, Map<String, Map<String, Map<String, List<Map<String, String>>>>>> file =
                new Yaml().load(raw("/openapi.yaml", "Host: localhost").replaceFirst("(?s).*?\r\n\r\n", ""));
        String known = console.send(endpoint, "zzz=").body().replaceFirst("(?s).*Known parameters: (.*)\\.\".*", "$1");

        assertThat(file.get("paths").get("/" + endpoint).get("get").get("parameters"))
                .map(parameter -> parameter.containsKey("name")
                        ? parameter.get("name")
                        : parameter.get("$ref").replaceFirst(".*/", ""))
                .containsExactlyInAnyOrder(known.split(", "));
    }

    @Test
    void beyondLoopbackItNeedsTls(@TempDir Path keys) throws Exception {
        Run.of("console", "--store", store, "--listen", "0.0.0.0:0").refused("needs TLS", "--insecure");
        assertThat(Run.of("console", "--store", store, "--listen", "127.0.0.1:" + console.port())
                        .err())
                .contains("Cannot listen on", "--listen");
        SelfSigned certificate = SelfSigned.create(keys);
        KeyStore trusted = KeyStore.getInstance(keys.resolve("keys.p12").toFile(), "changeit".toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);

        try (RunningConsole secure =
                new RunningConsole(store, "--tls-cert", certificate.writeTo(keys.resolve("both.pem")))) {
            HttpResponse<String> paced = HttpClient.newBuilder()
                    .sslContext(tls)
                    .build()
                    .send(secure.request("records", "topic=orders", "speed=300"), HttpResponse.BodyHandlers.ofString());

            assertThat(secure.url()).startsWith("https://");
            assertThat(paced.body()).isEqualTo(replay("topic=orders").out());
        }
    }
}
