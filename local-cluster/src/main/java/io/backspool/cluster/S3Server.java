package io.backspool.cluster;

import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/**
 * A forked S3 server on 127.0.0.1. It is S3Mock, or SeaweedFS if the system property {@code backspool.s3.server} is
 * {@code seaweedfs}, as the Maven profile of that name makes it.
 */
public final class S3Server implements S3Endpoint, AutoCloseable {
    private static final String S3MOCK_MAIN = "io.backspool.cluster.s3mock.LoopbackS3Mock";
    // What Tether does for a JVM: the shell becomes the server, and a child kills it once standard input closes.
    private static final String TETHERED = "exec 3<&0; (cat <&3 >/dev/null; kill -9 $$) & exec \"$@\"";

    private final boolean seaweedFs = "seaweedfs".equals(System.getProperty("backspool.s3.server"));
    private final List<File> sockets = new ArrayList<>();
    private final URI endpoint;
    private final ChildProcess process;

    private S3Server(Path dir) throws IOException {
        Files.createDirectories(dir.resolve("data"));
        endpoint = URI.create("http://" + Loopback.freeAddress());
        process = seaweedFs ? forkSeaweedFs(dir, endpoint.getPort()) : forkS3Mock(dir, endpoint.getPort());
    }

    /** Starts a server that keeps its data and {@code server.log} in a new directory, and returns once it stores. */
    public static S3Server start(Path dir) throws IOException {
        S3Server server = new S3Server(dir.toAbsolutePath());
        try {
            server.process.await("store an object", server::stores);
            return server;
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    private static ChildProcess forkS3Mock(Path dir, int port) throws IOException {
        return ChildJvm.s3Mock(dir.resolve("boot"))
                .serverWithArguments(
                        "S3Mock",
                        dir.resolve("server.log"),
                        S3MOCK_MAIN,
                        List.of(
                                "--server.address=" + Loopback.HOST,
                                "--server.port=" + port,
                                "--server.tomcat.max-keep-alive-requests=-1",
                                "--spring.main.banner-mode=off",
                                "--com.adobe.testing.s3mock.store.root=" + dir.resolve("data")));
    }

    private ChildProcess forkSeaweedFs(Path dir, int port) throws IOException {
        if (Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .noneMatch(directory -> Files.isExecutable(Path.of(directory, "weed")))) {
            throw new ClusterException("The tests with SeaweedFS need its program, weed, on the PATH.");
        }
        Files.writeString(
                dir.resolve("identities.json"),
                "{\"identities\": [%s, %s, %s]}"
                        .formatted(
                                identity(S3Identity.ADMIN, "\"Admin\", \"Read\", \"List\", \"Write\""),
                                identity(S3Identity.WRITER, "\"Read\", \"List\", \"Write\""),
                                identity(S3Identity.READER, "\"Read\", \"List\"")));
        List<String> command = new ArrayList<>(List.of("sh", "-c", TETHERED, "sh", "weed", "-logtostderr", "server"));
        command.addAll(List.of("-dir=data", "-master.peers=none", "-master.telemetry=false"));
        // Each bucket takes several volumes.
        command.addAll(List.of("-volume.max=10000", "-master.volumeSizeLimitMB=1024", "-volume.minFreeSpace=0"));
        command.addAll(List.of("-s3", "-s3.config=identities.json", "-s3.iam=false", "-s3.port.iceberg=0"));
        command.addAll(List.of("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock", "-s3.port=" + port));
        for (String address : List.of("ip", "ip.bind", "s3.ip.bind")) {
            command.add("-" + address + "=" + Loopback.HOST);
        }
        for (String service : List.of("master", "volume", "filer")) {
            command.add("-" + service + ".port=" + freePort());
            command.add("-" + service + ".port.grpc=" + grpcPort(service));
        }
        command.add("-s3.port.grpc=" + grpcPort("s3"));
        Path log = dir.resolve("server.log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(dir.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        // It would take AWS's variables for one more administrator.
        builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        return new ChildProcess("SeaweedFS server", builder.start(), log);
    }

    private static String identity(S3Identity identity, String actions) {
        return "{\"name\": \"%s\", \"credentials\": [{\"accessKey\": \"%s\", \"secretKey\": \"%s\"}], \"actions\": [%s]}"
                .formatted(identity, identity.accessKey(), identity.secretKey(), actions);
    }

    /** SeaweedFS also makes a socket file for it, in a place that cannot be set. */
    private int grpcPort(String service) throws IOException {
        int port = freePort();
        sockets.add(new File("/tmp/seaweedfs-" + service + "-grpc-" + port + ".sock"));
        return port;
    }

    private static int freePort() throws IOException {
        return URI.create("//" + Loopback.freeAddress()).getPort();
    }

    @Override
    public URI endpoint() {
        return endpoint;
    }

    /** Whether only one of racing conditional writes succeeds. S3Mock checks conditions, but not atomically. */
    public boolean judgesRaces() {
        return seaweedFs;
    }

    /** Whether wrong credentials, and writes of {@link S3Identity#READER}, are refused. */
    public boolean checksCredentials() {
        return seaweedFs;
    }

    /** Creates a bucket, and returns its {@code s3://} URL. */
    public URI createBucket(String name) throws IOException {
        int status = put("/" + name, "");
        if (status != 200) {
            throw process.failure("answered " + status + " to the creation of the bucket " + name);
        }
        return URI.create("s3://" + name);
    }

    private boolean stores() {
        try {
            put("/start-up", "");
            return put("/start-up/probe", "probe") == 200;
        } catch (IOException e) {
            return false;
        }
    }

    private int put(String path, String body) throws IOException {
        ClassicHttpRequest request = new BasicClassicHttpRequest("PUT", null, null, path);
        request.setHeader("Host", endpoint.getAuthority());
        request.setHeader("Content-Length", body.length());
        request.setEntity(new StringEntity(body));
        S3Identity.ADMIN.sign(request);
        return send(request);
    }

    /** Sends a request that has a body, and returns the status. */
    int send(ClassicHttpRequest request) throws IOException {
        try (DefaultBHttpClientConnection connection = connect()) {
            connection.sendRequestHeader(request);
            connection.sendRequestEntity(request);
            connection.flush();
            ClassicHttpResponse response = connection.receiveResponseHeader();
            connection.receiveResponseEntity(response);
            EntityUtils.consume(response.getEntity());
            return response.getCode();
        } catch (HttpException e) {
            throw new IOException(e);
        }
    }

    @SuppressWarnings("AddressSelection") // It is a literal address.
    DefaultBHttpClientConnection connect() throws IOException {
        Socket socket = new Socket(endpoint.getHost(), endpoint.getPort());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) ChildProcess.PATIENCE.toMillis());
        DefaultBHttpClientConnection connection = new DefaultBHttpClientConnection(Http1Config.DEFAULT);
        connection.bind(socket);
        return connection;
    }

    /** Kills the server, and waits until it is gone. The directory stays. */
    @Override
    public void close() {
        process.close();
        sockets.forEach(File::delete);
    }
}
