package io.backspool.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** JSON over HTTP, to one worker. */
final class RestClient {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final String address;

    /** A reply. Its status is {@link #UNREACHABLE} if none came. */
    record Reply(int status, JsonNode body) {
        static final int UNREACHABLE = 0;

        boolean ok() {
            return status / 100 == 2;
        }

        /** Connect's answer while a rebalance is under way. */
        boolean conflict() {
            return status == 409;
        }

        JsonNode orThrow() {
            if (!ok()) {
                String what = status == UNREACHABLE ? "did not answer" : "answered " + status;
                throw new ClusterException(
                        "The worker " + what + ": " + body.path("message").asText(body.toString()));
            }
            return body;
        }
    }

    RestClient(String address) {
        this.address = address;
    }

    String address() {
        return address;
    }

    Reply send(String method, String path, @Nullable Object body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + address + path))
                .timeout(ChildProcess.PATIENCE)
                .header("Content-Type", "application/json")
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(
                                        JSON.valueToTree(body).toString()))
                .build();
        try {
            HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
            return new Reply(response.statusCode(), JSON.readTree(response.body()));
        } catch (IOException e) {
            return new Reply(Reply.UNREACHABLE, JSON.createObjectNode().put("message", e.toString()));
        } catch (InterruptedException e) {
            throw ClusterException.interrupted(e);
        }
    }
}
