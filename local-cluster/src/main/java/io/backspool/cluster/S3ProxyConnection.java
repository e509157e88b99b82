package io.backspool.cluster;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/** Relays the requests on one connection to an {@link S3Proxy}. Headers pass unchanged, so that signatures hold. */
final class S3ProxyConnection {
    private static final Pattern PREFIX = Pattern.compile("(?:^|&)prefix=([^&]*)");
    private static final long FRESH_NANOS = 1_000_000_000;

    private final S3Proxy proxy;
    private final S3Server server;
    private final DeferredUploads deferred;
    private final DefaultBHttpServerConnection client = new DefaultBHttpServerConnection("http", Http1Config.DEFAULT);
    private final byte[] buffer = new byte[128 << 10];
    private @Nullable DefaultBHttpClientConnection upstream;
    private long usedNanos;

    S3ProxyConnection(S3Proxy proxy, S3Server server, DeferredUploads deferred) {
        this.proxy = proxy;
        this.server = server;
        this.deferred = deferred;
    }

    void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            client.bind(socket);
            for (boolean open = true; open; ) {
                ClassicHttpRequest request = client.receiveRequestHeader();
                open = request != null && relay(request);
            }
        } catch (IOException | HttpException | InterruptedException e) {
            // One side has hung up, or the proxy is going down. The other side learns of it from its connection.
        } finally {
            if (upstream != null) {
                upstream.close(CloseMode.IMMEDIATE);
            }
        }
    }

    /** Returns whether the connection stays open. */
    private boolean relay(ClassicHttpRequest request) throws IOException, HttpException, InterruptedException {
        S3Proxy.Request described = describe(request);
        S3Fault fault = proxy.admit(described);
        if (fault == S3Fault.STALL) {
            return false;
        }
        if (request.removeHeaders("Expect")) {
            client.sendResponseHeader(new BasicClassicHttpResponse(100));
            client.flush();
        }
        client.receiveRequestEntity(request);
        ClassicHttpResponse response;
        if (fault != null && fault.status != 0) {
            EntityUtils.consume(request.getEntity());
            response = madeUp(fault, described.headers());
        } else if (proxy.defers(described)) {
            response = deferred.take(described, request);
        } else {
            deferred.passOnBefore(described);
            response = forward(request, fault);
        }
        if (fault == S3Fault.LOST_RESPONSE) {
            return false;
        }
        client.sendResponseHeader(response);
        if (MessageSupport.canResponseHaveBody(request.getMethod(), response) && response.getEntity() != null) {
            response.setEntity(copy(response.getEntity(), fault == S3Fault.FLIP_DOWNLOAD, fault == S3Fault.CUT_BODY));
            client.sendResponseEntity(response);
        }
        client.flush();
        usedNanos = System.nanoTime();
        return DefaultConnectionReuseStrategy.INSTANCE.keepAlive(request, response, HttpCoreContext.create());
    }

    private ClassicHttpResponse forward(ClassicHttpRequest request, @Nullable S3Fault fault)
            throws IOException, HttpException {
        boolean stripped = fault == S3Fault.IGNORE_CONDITIONS
                ? request.removeHeaders("If-Match") || request.removeHeaders("If-None-Match")
                : fault == S3Fault.IGNORE_RANGE && request.removeHeaders("Range");
        if (stripped) {
            S3Identity.WRITER.sign(request);
        }
        if (upstream != null && System.nanoTime() - usedNanos > FRESH_NANOS && upstream.isStale()) {
            upstream.close(CloseMode.IMMEDIATE);
            upstream = null;
        }
        if (upstream == null) {
            upstream = server.connect();
        }
        upstream.sendRequestHeader(request);
        if (request.getEntity() != null) {
            request.setEntity(copy(request.getEntity(), fault == S3Fault.FLIP_UPLOAD, false));
            upstream.sendRequestEntity(request);
        }
        upstream.flush();
        ClassicHttpResponse response = upstream.receiveResponseHeader();
        if (MessageSupport.canResponseHaveBody(request.getMethod(), response)) {
            upstream.receiveResponseEntity(response);
        }
        return response;
    }

    private HttpEntity copy(HttpEntity body, boolean flip, boolean cut) {
        return new EntityTemplate(body.getContentLength(), null, null, out -> {
            InputStream in = body.getContent();
            if (flip || cut) {
                spoil(in.readAllBytes(), out, cut);
            }
            for (int length; (length = in.read(buffer)) >= 0; ) {
                out.write(buffer, 0, length);
            }
        });
    }

    private void spoil(byte[] body, OutputStream out, boolean cut) throws IOException {
        if (cut) {
            out.write(body, 0, body.length / 2);
            out.flush();
            // Closing only the stream would end a chunked body properly.
            client.close();
            throw new IOException("Cut");
        }
        if (body.length > 0) {
            body[body.length / 2] ^= 1;
        }
        out.write(body);
    }

    private static ClassicHttpResponse madeUp(S3Fault fault, Map<String, String> headers) {
        String body = fault.body(headers.get("authorization") + " " + headers.getOrDefault("x-amz-security-token", ""));
        ClassicHttpResponse response = new BasicClassicHttpResponse(fault.status);
        response.setHeader("Content-Type", "application/xml");
        response.setHeader("Content-Length", body.length());
        response.setHeader("x-amz-bucket-region", fault == S3Fault.WRONG_REGION ? "eu-west-1" : S3Endpoint.REGION);
        response.setEntity(new StringEntity(body));
        return response;
    }

    private static S3Proxy.Request describe(ClassicHttpRequest request) {
        URI uri = URI.create(request.getPath());
        String[] path = uri.getPath().split("/", 3);
        String key = path.length > 2 ? path[2] : "";
        String query = uri.getQuery() == null ? "" : uri.getQuery();
        String method = request.getMethod();
        if (method.equals("GET") && key.isEmpty()) {
            Matcher prefix = PREFIX.matcher(query);
            method = "LIST";
            key = prefix.find() ? prefix.group(1) : "";
        } else if (method.equals("POST") && query.startsWith("delete")) {
            method = "DELETE";
        }
        Map<String, String> headers = new HashMap<>();
        for (Header header : request.getHeaders()) {
            headers.put(header.getName().toLowerCase(Locale.ROOT), header.getValue());
        }
        return new S3Proxy.Request(method, path[1], key, Map.copyOf(headers));
    }
}
