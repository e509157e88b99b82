package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code backspool console} on a thread of this process, and on a free port of loopback unless it is told another. */
final class RunningConsole implements AutoCloseable {
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final FutureTask<Integer> exitCode;
    private final Thread thread;

    RunningConsole(Object store, Object... options) {
        boolean listens = List.of(options).contains("--listen");
        String[] args = Stream.of(
                        List.of("console", "--store", store),
                        listens ? List.of() : List.of("--listen", "127.0.0.1:0"),
                        List.of(options))
                .flatMap(List::stream)
                .map(Object::toString)
                .toArray(String[]::new);
        exitCode = new FutureTask<>(() -> Backspool.run(
                new Terminal(InputStream.nullInputStream(), OutputStream.nullOutputStream(), err),
                InstantSource.fixed(Run.NOW),
                args));
        thread = new Thread(exitCode, "console");
        thread.start();
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> err().contains("#token=") || exitCode.isDone());
        assertThat(exitCode.isDone()).as(err()).isFalse();
    }

    String err() {
        return err.toString(UTF_8);
    }

    String link() {
        return err().replaceFirst("(?s).*?  (http\\S+).*", "$1");
    }

    String url() {
        return link().replaceFirst("#.*", "");
    }

    String token() {
        return link().replaceFirst(".*#token=", "");
    }

    int port() {
        return URI.create(url()).getPort();
    }

    /** A request to the API, with the token. The words after the endpoint are each "name=value". */
    HttpRequest request(String endpoint, String... parameters) {
        return requestTo(url(), token(), endpoint, parameters);
    }

    static HttpRequest requestTo(String url, String token, String endpoint, String... parameters) {
        String query = Stream.of(parameters)
                .map(parameter -> URLEncoder.encode(parameter, UTF_8).replaceFirst("%3D", "="))
                .collect(Collectors.joining("&"));
        return HttpRequest.newBuilder(URI.create(url + "api/v1/" + endpoint + "?" + query))
                .header("Authorization", "Bearer " + token)
                .build();
    }

    HttpResponse<String> send(String endpoint, String... parameters) throws IOException, InterruptedException {
        return HTTP.send(request(endpoint, parameters), HttpResponse.BodyHandlers.ofString(UTF_8));
    }

    /** The body of an answer that must be a success. */
    String get(String endpoint, String... parameters) throws IOException, InterruptedException {
        HttpResponse<String> response = send(endpoint, parameters);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    /** Whether a thread of this process is in one of the console's scans. */
    static boolean isScanning() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Stream::of)
                .anyMatch(frame -> frame.getClassName().matches(".*\\.(Records|Timeline)Endpoint"));
    }

    @Override
    public void close() {
        thread.interrupt();
        assertThat(exitCode).as(err()).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(0);
    }
}
