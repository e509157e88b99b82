package io.backspool.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.backspool.model.BackspoolException;
import io.backspool.search.internal.value.ValueText;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A live registry is a server on loopback that answers as Confluent's API is documented to. */
@Timeout(60)
class RegistryTest extends SearchFixture {
    private static final InetSocketAddress LOOPBACK = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final String SECRET = "s3cr3t";

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final Deque<Integer> failures = new ConcurrentLinkedDeque<>();
    private final Map<String, Object> answers = Map.of(
            "/schemas/ids/2",
            entry(2, "t-value", "AVRO", "{\"type\":\"map\",\"values\":\"E\"}", "E", "a/b c"),
            "/subjects/a%2Fb%20c/versions/1",
            entry(1, "a/b c", "AVRO", "{\"type\":\"enum\",\"name\":\"E\",\"symbols\":[\"X\",\"Y\"]}"));
    private volatile String authorization;
    private HttpServer server;

    @BeforeEach
    void start() throws IOException {
        serve(HttpServer.create(LOOPBACK, 0));
        add("t", framed(2, hex("02 026b 02 00")));
        add("t", framed(2, hex("02 026b 00 00")));
    }

    private void serve(HttpServer created) {
        server = created;
        server.createContext("/", this::answer);
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        requests.add(exchange.getRequestURI().toString());
        Object answer = answers.get(exchange.getRequestURI().getRawPath());
        boolean allowed =
                Objects.equals(authorization, exchange.getRequestHeaders().getFirst("Authorization"));
        int status = !failures.isEmpty() ? failures.remove() : !allowed ? 401 : answer == null ? 404 : 200;
        byte[] body = utf8(ValueText.json(status == 200 ? answer : Map.of("error_code", 40403L)));
        exchange.getResponseHeaders()
                .add(
                        "Content-Type",
                        requests.get(requests.size() - 1).startsWith("/web") ? "text/html" : "application/json");
        exchange.getResponseHeaders().add("Location", "/elsewhere");
        exchange.sendResponseHeaders(status, body.length);
        try (exchange) {
            exchange.getResponseBody().write(body);
        }
    }

    private Found searchAt(String start, Map<String, String> settings) throws IOException {
        URI url = URI.create(start + "127.0.0.1:" + server.getAddress().getPort() + "/");
        return search("value.k == 'Y'", decoder().schemaRegistry(url, settings), "t");
    }

    private void assertFails(String start, Map<String, String> settings, String... causes) {
        assertThatThrownBy(() -> searchAt(start, settings))
                .isInstanceOf(BackspoolException.class)
                .hasMessageContainingAll(causes)
                .hasMessageNotContaining(SECRET);
    }

    @Test
    void eachSchemaAndReferenceIsAskedForOnce() throws IOException {
        assertThat(searchAt("http://", Map.of())).isEqualTo(new Found(List.of(0L), 0, List.of()));
        assertThat(requests)
                .containsExactly("/schemas/ids/2?subject=t-value", "/subjects/a%2Fb%20c/versions/1?deleted=true");
    }

    @Test
    void whatTheRegistryLacksComesFromTheArchiveOrIsUndecodable() throws IOException {
        register(3, "t-value", "JSON", "{}");
        add("t", framed(3, utf8("{\"k\":\"Y\"}")));
        add("t", framed(4, utf8("{\"k\":\"Y\"}")));

        Found found = searchAt("http://", Map.of());

        assertThat(found.offsets()).containsExactly(0L, 2L);
        assertThat(found.warnings())
                .singleElement()
                .asString()
                .contains("offset 3", "schema 4", "the registry at http");
    }

    @Test
    void credentialsAreSentAndNeverShown() throws IOException {
        authorization = "Basic " + Base64.getEncoder().encodeToString(utf8("me:" + SECRET + "@"));
        assertThat(searchAt("http://me:" + SECRET + "%40@", Map.of()).offsets()).containsExactly(0L);
        assertThat(searchAt("http://", Map.of("schema.registry.basic.auth.user.info", "me:" + SECRET + "@ "))
                        .offsets())
                .containsExactly(0L);
        assertFails("http://", Map.of(), "401", "It needs basic.auth.user.info");
        assertFails("http://you:" + SECRET + "@", Map.of(), "401", "does not accept the credentials");

        authorization = "Bearer " + SECRET;
        assertThat(searchAt("http://", Map.of("bearer.auth.token", SECRET)).offsets())
                .containsExactly(0L);
        assertFails("http://", Map.of("bearer.auth.token", SECRET + "\nx"), "printable");
        assertFails("http://", Map.of("bearer.auth.credentials.source", "OAUTHBEARER"), "No other source");
        assertFails("ftp://me:" + SECRET + "@", Map.of(), "needs one URL");
        assertFails("http://127.0.0.1:" + server.getAddress().getPort() + "/" + SECRET + "@", Map.of(), "%2F");
    }

    @Test
    void aBusyRegistryIsAskedAgainAndAFailingOneEndsTheSearch() throws IOException {
        failures.addAll(List.of(429, 503));
        assertThat(searchAt("http://", Map.of()).offsets()).containsExactly(0L);

        failures.addAll(List.of(500, 500, 500));
        assertFails("http://", Map.of(), "with 500", "3 times");
        failures.add(302);
        assertFails("http://", Map.of(), "with 302", "Check the URL");
        assertThat(requests).doesNotContain("/elsewhere");
    }

    @Test
    void whatIsNoRegistryIsNotTakenToLackASchema() throws IOException {
        String url = "http://127.0.0.1:" + server.getAddress().getPort();
        Decoder decoder = decoder();

        assertThatThrownBy(
                        () -> search("value.k == 'Y'", decoder.schemaRegistry(URI.create(url + "/web"), Map.of()), "t"))
                .hasMessageContainingAll("with 404", "Check the URL");
        assertThatThrownBy(() -> decoder.schemaRegistry(URI.create(url + "/a," + url), Map.of()))
                .hasMessageContaining("one URL");
    }

    @Test
    void aTricklingRegistryTimesOut() {
        server.createContext("/schemas", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            while (true) {
                exchange.getResponseBody().write(' ');
                exchange.getResponseBody().flush();
                LockSupport.parkNanos(20_000_000);
            }
        });

        assertFails("http://", Map.of("http.read.timeout.ms", "300"), "did not answer in time");
    }

    @Test
    void aSilentRegistryTimesOut() throws IOException {
        server.stop(0);
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Decoder decoder = decoder()
                    .schemaRegistry(
                            URI.create("http://127.0.0.1:" + silent.getLocalPort()),
                            Map.of("http.read.timeout.ms", "100"));

            assertThatThrownBy(() -> search("value.k == 'Y'", decoder, "t"))
                    .hasMessageContaining("did not answer in time");
        }
    }

    @Test
    void tlsTrustsOnlyWhatItIsTold() throws Exception {
        Path file = dir.resolve("registry.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=registry",
                                "-ext",
                                "SAN=ip:127.0.0.1",
                                "-alias",
                                "registry",
                                "-storepass",
                                SECRET,
                                "-keystore",
                                file.toString())
                        .start()
                        .waitFor())
                .isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), SECRET.toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, SECRET.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        HttpsServer secure = HttpsServer.create(LOOPBACK, 0);
        secure.setHttpsConfigurator(new HttpsConfigurator(context));
        server.stop(0);
        serve(secure);
        Path pem = Files.writeString(
                dir.resolve("ca.pem"),
                "-----BEGIN CERTIFICATE-----\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(store.getCertificate("registry").getEncoded())
                        + "\n-----END CERTIFICATE-----\n");
        String location = "ssl.truststore.location";

        assertThat(searchAt("https://", Map.of(location, file.toString(), "ssl.truststore.password", SECRET))
                        .offsets())
                .containsExactly(0L);
        assertThat(searchAt("https://", Map.of(location, pem.toString(), "ssl.truststore.type", "PEM"))
                        .offsets())
                .containsExactly(0L);
        assertFails("https://", Map.of(), "TLS failed", location);
        assertFails("https://", Map.of(location, file.toString(), "ssl.truststore.password", "wrong"), "Cannot load");
    }
}
