package io.backspool.s3.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.backspool.cluster.S3Fault;
import io.backspool.cluster.S3Proxy;
import io.backspool.cluster.S3Server;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Runs the provider in JVMs of its own, with AWS's variables and a context class loader that sees no SDK. */
@ExtendWith(SharedServer.class)
class S3EnvironmentIT {
    private static final String ROLE_CREDENTIALS = """
            <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
            <AccessKeyId>ROLEKEY</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey>
            <SessionToken>role-token</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>
            <AssumedRoleUser><Arn>arn:aws:sts::123456789012:assumed-role/archive/x</Arn></AssumedRoleUser>
            </AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""";

    @TempDir
    Path home;

    private S3Proxy proxy;
    private URI url;
    private Map<String, String> environment;

    @BeforeEach
    void start(S3Server server) throws IOException {
        proxy = S3Proxy.start(server);
        url = server.createBucket(UUID.randomUUID().toString());
        environment = new HashMap<>(proxy.environment());
    }

    @AfterEach
    void stop() throws IOException {
        proxy.close();
    }

    /** Takes each group of system properties in turn, lists the bucket, and prints a line. */
    static final class Lister {
        public static void main(String[] args) {
            Thread.currentThread().setContextClassLoader(ClassLoader.getPlatformClassLoader());
            for (String group : List.of(args).subList(1, args.length)) {
                Map<String, String> settings = new HashMap<>();
                for (String pair : group.split(" ", -1)) {
                    String[] parts = pair.split("=", 2);
                    if (pair.startsWith("aws.")) {
                        System.setProperty(parts[0], parts[1]);
                    } else if (!pair.isEmpty()) {
                        settings.put(parts[0], parts[1]);
                    }
                }
                try (RemoteStorage storage = new S3RemoteStorage()) {
                    storage.configure(new TestSettings(settings));
                    storage.open(URI.create(args[0]));
                    System.out.println(storage.list(""));
                } catch (IOException e) {
                    System.out.println(e.getMessage() + (e.getCause() == null ? "" : e.getCause()));
                }
            }
        }
    }

    private List<String> list(String... groups) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Duser.home=" + home,
                "-cp",
                System.getProperty("java.class.path"),
                Lister.class.getName(),
                url.toString());
        builder.command().addAll(List.of(groups));
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder.redirectErrorStream(true).start().inputReader().lines().toList();
    }

    private String header(int request, String name) {
        return proxy.requests().get(request).headers().get(name);
    }

    @Test
    void variablesAreEnoughAndSettingsOverrideThem() throws IOException {
        // With a host name, only path style reaches the server. This one resolves without a query.
        environment.put(
                "AWS_ENDPOINT_URL", "http://localhost:" + proxy.endpoint().getPort());
        environment.keySet().removeAll(Set.of("AWS_ENDPOINT_URL_S3", "AWS_REGION"));
        environment.put("AWS_DEFAULT_REGION", "eu-north-1");
        List<String> lines = list(
                "",
                "aws.endpointUrl=http://user:hunter2@127.0.0.1:1",
                "aws.endpointUrl=http://hunter2^",
                "remote.s3.region=eu-west-3 remote.s3.endpoint=" + proxy.endpoint());

        assertThat(lines).hasSize(4).noneMatch(line -> line.contains("hunter2"));
        assertThat(lines.get(0)).isEqualTo("[]");
        assertThat(header(0, "host")).startsWith("localhost:");
        assertThat(header(0, "authorization")).contains("/eu-north-1/s3/");
        assertThat(lines.get(1)).contains("AWS_ENDPOINT_URL", "no user or password");
        assertThat(lines.get(2)).contains("AWS_ENDPOINT_URL", "must be a URL");
        assertThat(lines.get(3)).isEqualTo("[]");
        assertThat(header(1, "authorization")).contains("/eu-west-3/s3/");
    }

    @Test
    void withoutKeysItSaysSoAndTakesAWebIdentity() throws IOException {
        HttpServer sts = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        sts.createContext("/", exchange -> {
            String request = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            boolean trusted = request.contains("archive");
            String answer = trusted
                    ? ROLE_CREDENTIALS
                    : "<ErrorResponse><Error><Code>AccessDenied</Code><Message>pod-token</Message></Error></ErrorResponse>";
            exchange.sendResponseHeaders(trusted ? 200 : 403, answer.length());
            exchange.getResponseBody().write(answer.getBytes(UTF_8));
            exchange.close();
        });
        sts.start();
        try {
            environment.put(
                    "AWS_ENDPOINT_URL", "http://127.0.0.1:" + sts.getAddress().getPort());
            environment.keySet().removeAll(Set.of("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"));
            proxy.inject(S3Fault.ACCESS_DENIED, 1);
            String role = "aws.roleArn=arn:aws:iam::123456789012:role/";
            Path token = Files.writeString(home.resolve("token"), "pod-token");
            List<String> lines = list("", role + "other aws.webIdentityTokenFile=" + token, role + "archive");

            assertThat(lines).hasSize(3).noneMatch(line -> line.matches(".*(pod|role)-token.*"));
            assertThat(lines.get(0)).contains("no AWS credentials", "set AWS_ACCESS_KEY_ID");
            assertThat(lines.get(1)).contains("STS answered 403", "trust policy");
            assertThat(lines.get(2)).contains("access is denied");
            assertThat(header(0, "x-amz-security-token")).isEqualTo("role-token");
        } finally {
            sts.stop(0);
        }
    }
}
