package io.backspool.cluster;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;

/** The uploads that an {@link S3Proxy} has answered itself, and keeps in memory until a request could miss them. */
final class DeferredUploads {
    private final S3Server server;
    private final Map<String, ClassicHttpRequest> byKey = new LinkedHashMap<>();

    DeferredUploads(S3Server server) {
        this.server = server;
    }

    /** Only the server can judge a condition, or the creation of a bucket. */
    static boolean canTake(S3Proxy.Request request) {
        return request.method().equals("PUT")
                && !request.key().isEmpty()
                && request.headers().keySet().stream().noneMatch(name -> name.startsWith("if-"));
    }

    ClassicHttpResponse take(S3Proxy.Request described, ClassicHttpRequest request) throws IOException {
        byte[] body = new byte[Math.toIntExact(request.getEntity().getContentLength())];
        if (request.getEntity().getContent().readNBytes(body, 0, body.length) < body.length) {
            throw new IOException("The upload ended early.");
        }
        request.setEntity(new ByteArrayEntity(body, null));
        synchronized (this) {
            byKey.put(nameOf(described), request);
        }
        ClassicHttpResponse response = new BasicClassicHttpResponse(HttpStatus.SC_OK);
        response.setHeader("ETag", "\"deferred\"");
        response.setHeader("Content-Length", 0);
        return response;
    }

    /** Gives the server all uploads, if this request is for one of them or may be for many objects. */
    synchronized void passOnBefore(S3Proxy.Request request) throws IOException {
        if (byKey.containsKey(nameOf(request)) || request.method().matches("LIST|DELETE")) {
            for (var each = byKey.entrySet().iterator(); each.hasNext(); each.remove()) {
                Map.Entry<String, ClassicHttpRequest> upload = each.next();
                int status = server.send(upload.getValue());
                if (status != HttpStatus.SC_OK) {
                    throw new ClusterException(
                            "The server answered " + status + " to the upload of " + upload.getKey());
                }
            }
        }
    }

    private static String nameOf(S3Proxy.Request request) {
        return request.bucket() + "/" + request.key();
    }
}
