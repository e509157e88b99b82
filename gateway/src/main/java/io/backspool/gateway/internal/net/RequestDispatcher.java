package io.backspool.gateway.internal.net;

import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.Request;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Turns one connection's requests into responses, one at a time and on a worker thread. It knows no socket. */
final class RequestDispatcher {
    /** The key, the version and the correlation ID, with which every version of the header begins. */
    private static final int FIXED_HEADER_BYTES = 8;

    /** The newest version of each request that is answered here. Their oldest is 0. */
    private static final Map<ApiKeys, Integer> OWN_APIS =
            Map.of(ApiKeys.API_VERSIONS, 4, ApiKeys.SASL_HANDSHAKE, 1, ApiKeys.SASL_AUTHENTICATE, 2);

    private final Map<ApiKeys, Api> apis;
    private final PlainLogin login;
    private final InetSocketAddress client;
    private volatile @Nullable CompletableFuture<?> pending;
    private volatile String clientSoftware = "";
    private volatile boolean closed;

    RequestDispatcher(Map<ApiKeys, Api> apis, PlainLogin login, InetSocketAddress client) {
        this.apis = apis;
        this.login = login;
        this.client = client;
    }

    static boolean isFetch(byte[] frame) {
        return frame.length >= Short.BYTES && ByteBuffer.wrap(frame).getShort() == ApiKeys.FETCH.id;
    }

    /**
     * Answers a request.
     *
     * @param broker where this client is told to find the gateway
     * @throws BadRequestException if the protocol has no answer to it
     */
    CompletableFuture<Response> answer(byte[] frame, InetSocketAddress broker) {
        if (login.expectsBareToken()) {
            if (!login.check(frame)) {
                throw Objects.requireNonNull(login.failure());
            }
            return CompletableFuture.completedFuture(Response.empty());
        }
        if (frame.length < FIXED_HEADER_BYTES) {
            throw new BadRequestException("malformed", "its request is malformed: it is shorter than a header.");
        }
        ByteBuffer start = ByteBuffer.wrap(frame);
        ApiKeys key = allowedKey(start.getShort());
        short version = start.getShort();
        int correlationId = start.getInt();
        if (!isOffered(key, version)) {
            if (key != ApiKeys.API_VERSIONS) {
                throw new BadRequestException(
                        "version", "it sent version " + version + " of " + key.name + ", which is not offered.");
            }
            // Every client can read version 0, and learns from it which version to ask in.
            ApiMessage refusal = versions().setErrorCode(Errors.UNSUPPORTED_VERSION.code());
            return CompletableFuture.completedFuture(Response.encode(key, (short) 0, correlationId, refusal));
        }

        CompletableFuture<? extends ApiMessage> body = handle(key, parse(frame, key, version, broker));
        pending = body;
        if (closed) {
            body.cancel(false);
        }
        return body.whenComplete((message, failure) -> pending = null)
                .thenApply(message -> Response.encode(key, version, correlationId, message));
    }

    /** Tells a handler that is still at work that nobody waits for it. */
    void close() {
        closed = true;
        CompletableFuture<?> body = pending;
        if (body != null) {
            body.cancel(false);
        }
    }

    private ApiKeys allowedKey(short id) {
        ApiKeys key = ApiKeys.hasId(id) ? ApiKeys.forId(id) : null;
        if (key != null && OWN_APIS.containsKey(key)) {
            return key;
        }
        if (!login.isDone()) {
            throw new BadRequestException(
                    "not-logged-in",
                    "it did not log in. Give the client a security.protocol with SASL, and sasl.mechanism=PLAIN.");
        }
        if (key == null || !apis.containsKey(key)) {
            String name = key == null ? "a request with the unknown key " + id : key.name;
            throw new BadRequestException("api", "it sent " + name + ", which is not offered.");
        }
        return key;
    }

    private boolean isOffered(ApiKeys key, short version) {
        Api api = apis.get(key);
        return api == null
                ? version >= 0 && version <= OWN_APIS.getOrDefault(key, -1)
                : version >= api.minVersion() && version <= api.maxVersion();
    }

    private Request parse(byte[] frame, ApiKeys key, short version, InetSocketAddress broker) {
        try {
            BoundedReadable in = new BoundedReadable(frame);
            String clientId = new RequestHeaderData(in, key.requestHeaderVersion(version)).clientId();
            ApiMessage body = key.messageType.newRequest();
            body.read(in, version);
            return new Request(
                    body,
                    version,
                    Objects.requireNonNullElse(clientId, ""),
                    clientSoftware,
                    client,
                    broker.getHostString(),
                    broker.getPort());
        } catch (BadRequestException e) {
            throw e;
        } catch (RuntimeException e) {
            // Kafka's parser has no exception of its own.
            throw new BadRequestException(
                    "malformed",
                    "its " + key.name + " request of version " + version + " is malformed: "
                            + Objects.requireNonNullElse(e.getMessage(), "it ends too soon") + ".");
        }
    }

    private CompletableFuture<? extends ApiMessage> handle(ApiKeys key, Request request) {
        Api api = apis.get(key);
        if (api != null) {
            return api.handler().handle(request);
        }
        if (request.body() instanceof SaslHandshakeRequestData handshake) {
            return CompletableFuture.completedFuture(login.handshake(handshake, request.version()));
        }
        if (request.body() instanceof SaslAuthenticateRequestData token) {
            return CompletableFuture.completedFuture(login.authenticate(token));
        }
        if (request.body() instanceof ApiVersionsRequestData greeting) {
            clientSoftware = greeting.clientSoftwareName();
        }
        return CompletableFuture.completedFuture(versions());
    }

    private ApiVersionsResponseData versions() {
        ApiVersionsResponseData response = new ApiVersionsResponseData();
        for (ApiKeys key : ApiKeys.values()) {
            Api api = apis.get(key);
            if (api != null || OWN_APIS.containsKey(key)) {
                int min = api == null ? 0 : api.minVersion();
                int max = api == null ? OWN_APIS.getOrDefault(key, 0) : api.maxVersion();
                response.apiKeys()
                        .add(new ApiVersion()
                                .setApiKey(key.id)
                                .setMinVersion((short) min)
                                .setMaxVersion((short) max));
            }
        }
        return response;
    }
}
