package io.backspool.gateway.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.gateway.internal.TestGateway;
import io.backspool.gateway.internal.WireClient;
import io.backspool.gateway.internal.net.ListenerSettings.Login;
import io.backspool.gateway.internal.protocol.Api;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Any request gets a response that a client can parse, or is refused as bad, as all but the login's own are
 * before it. {@code bin/fuzz request} searches for one that does neither. The input is
 * a byte of flags, and then what a client sends.
 */
public final class RequestFuzzTest {
    private static final Path CORPUS = Path.of("target/fuzz/request");
    private static final Path FINDINGS = Path.of("src/test/resources/fuzz/request");
    private static final InetSocketAddress BROKER = InetSocketAddress.createUnresolved("localhost", 1);
    private static final int NEEDS_LOGIN = 1;

    /** Without this flag the input is one request with no length, so that a mutation may change its size. */
    private static final int FRAMED = 2;

    private static TestGateway gateway;
    private static Map<ApiKeys, Api> apis;

    /** Jazzer's first call. */
    public static void fuzzerInitialize() throws IOException {
        start(Files.createTempDirectory(Files.createDirectories(CORPUS.getParent()), "store"));
    }

    /** Jazzer's way in. */
    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        converse(input, 2);
    }

    @BeforeAll
    static void start(@TempDir Path store) throws IOException {
        TestGateway.write(store, "orders", 2, 50);
        gateway = TestGateway.start(store);
        apis = gateway.gateway().apis().stream().collect(Collectors.toMap(Api::key, Function.identity()));
    }

    @AfterAll
    static void stop() throws IOException {
        gateway.close();
    }

    @Test
    void everyAdvertisedVersionIsAnswered() throws Exception {
        Files.createDirectories(CORPUS);
        for (Map.Entry<String, byte[]> seed : seeds().entrySet()) {
            Files.write(CORPUS.resolve(seed.getKey()), seed.getValue());
            byte[] withoutLogin = seed.getValue().clone();
            withoutLogin[0] |= NEEDS_LOGIN;
            converse(withoutLogin, 20_000);
            // A join waits for the other members of its group.
            if (!seed.getKey().startsWith(ApiKeys.JOIN_GROUP.name)) {
                assertThat(converse(seed.getValue(), 20_000))
                        .as(seed.getKey())
                        .isEqualTo(seed.getKey().equals("login") ? 4 : 1);
            }
        }
    }

    @Test
    void findingsAndMutantsOfTheSeedsAreAnsweredOrRefused() throws Exception {
        if (Files.isDirectory(FINDINGS)) {
            try (Stream<Path> files = Files.list(FINDINGS)) {
                for (Path file : files.toList()) {
                    converse(Files.readAllBytes(file), 100);
                }
            }
        }
        Random random = new Random(1);
        for (byte[] seed : seeds().values()) {
            for (int mutation = 0; mutation < 20; mutation++) {
                byte[] mutant = seed.clone();
                mutant[random.nextInt(seed.length)] = (byte) (random.nextBoolean() ? -1 : random.nextInt(4));
                fuzzerTestOneInput(mutant);
                fuzzerTestOneInput(Arrays.copyOf(seed, random.nextInt(seed.length)));
            }
        }
    }

    /** Returns how many requests were answered before one was refused, or kept waiting for too long. */
    private static int converse(byte[] input, long patienceMillis) throws Exception {
        if (input.length == 0) {
            return 0;
        }
        PlainLogin login =
                new PlainLogin((input[0] & NEEDS_LOGIN) == 0 ? Optional.empty() : Optional.of(new Login("u", "p")));
        RequestDispatcher dispatcher = new RequestDispatcher(apis, login, new InetSocketAddress("127.0.0.1", 1));
        FrameReader frames = new FrameReader();
        if ((input[0] & FRAMED) == 0) {
            frames.add(Unpooled.copyInt(input.length - 1));
        }
        frames.add(Unpooled.wrappedBuffer(input, 1, input.length - 1));
        int answered = 0;
        boolean sentPassword = false;
        try {
            for (byte[] frame = frames.next(Limits.REQUEST_BYTES);
                    frame != null && login.failure() == null;
                    frame = frames.next(Limits.REQUEST_BYTES)) {
                boolean bare = login.expectsBareToken();
                boolean lacksLogin = (input[0] & NEEDS_LOGIN) != 0 && !sentPassword;
                sentPassword |= new String(frame, UTF_8).contains("\0u\0p");
                CompletableFuture<ByteBuffer> answer =
                        dispatcher.answer(frame, BROKER).thenApply(RequestFuzzTest::drain);
                if (lacksLogin && !bare) {
                    assertThat(ApiKeys.forId(ByteBuffer.wrap(frame).getShort()))
                            .isIn(ApiKeys.API_VERSIONS, ApiKeys.SASL_HANDSHAKE, ApiKeys.SASL_AUTHENTICATE);
                }
                ByteBuffer response = answer.get(patienceMillis, TimeUnit.MILLISECONDS);
                assertThat(response.getInt()).isEqualTo(response.remaining());
                if (!bare) {
                    checkAnswers(ByteBuffer.wrap(frame), response);
                }
                answered++;
            }
        } catch (BadRequestException e) {
            assertThat(e.getMessage()).isNotBlank();
        } catch (TimeoutException stillWaiting) {
            dispatcher.close();
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof DisconnectException)) {
                throw e;
            }
        }
        return answered;
    }

    private static ByteBuffer drain(Response response) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (var piece = response.nextPiece(false); !piece.isEmpty(); piece = response.nextPiece(false)) {
            // The store is too small for anything to be sent from its file.
            piece.forEach(part -> all.writeBytes(ByteBufUtil.getBytes((ByteBuf) part)));
        }
        response.release();
        return ByteBuffer.wrap(all.toByteArray());
    }

    private static void checkAnswers(ByteBuffer request, ByteBuffer response) {
        ApiKeys key = ApiKeys.forId(request.getShort());
        short asked = request.getShort();
        short version = key == ApiKeys.API_VERSIONS && (asked < 0 || asked > 4) ? 0 : asked;
        ByteBufferAccessor bytes = new ByteBufferAccessor(response);
        assertThat(new ResponseHeaderData(bytes, key.responseHeaderVersion(version)).correlationId())
                .isEqualTo(request.getInt());
        key.messageType.newResponse().read(bytes, version);
        assertThat(bytes.remaining()).isZero();
    }

    /** A login, and a request in each version of each kind, with one element in each of its lists. */
    private static Map<String, byte[]> seeds() {
        ByteArrayOutputStream login = new ByteArrayOutputStream();
        login.write(NEEDS_LOGIN | FRAMED);
        login.writeBytes(WireClient.frame(new ApiVersionsRequestData(), 3, 0));
        login.writeBytes(WireClient.frame(new SaslHandshakeRequestData().setMechanism("PLAIN"), 1, 1));
        login.writeBytes(
                WireClient.frame(new SaslAuthenticateRequestData().setAuthBytes("\0u\0p".getBytes(UTF_8)), 2, 2));
        login.writeBytes(WireClient.frame(WireClient.fetchOf("orders", 1000, 0, 50), 12, 3));
        Map<String, byte[]> seeds = new TreeMap<>(Map.of("login", login.toByteArray()));
        for (Api api : apis.values()) {
            for (int version = Math.max(api.minVersion(), api.key().oldestVersion());
                    version <= api.maxVersion();
                    version++) {
                Struct sample = (Struct) sample(api.key().messageType.requestSchemas()[version], "");
                ByteBuffer bytes = ByteBuffer.allocate(sample.sizeOf());
                sample.writeTo(bytes);
                ApiMessage body = api.key().messageType.newRequest();
                body.read(new ByteBufferAccessor(bytes.flip()), (short) version);
                byte[] frame = WireClient.frame(body, version, 7);
                byte[] input = Arrays.copyOfRange(frame, Integer.BYTES - 1, frame.length);
                input[0] = 0;
                seeds.put(api.key().name + "-" + version, input);
            }
        }
        return seeds;
    }

    private static @Nullable Object sample(Type type, String field) {
        if (type instanceof Schema schema) {
            Struct struct = new Struct(schema);
            for (BoundField each : schema.fields()) {
                struct.set(each, sample(each.def.type, each.def.name));
            }
            return struct;
        }
        if (type instanceof TaggedFields) {
            return new TreeMap<Integer, Object>();
        }
        if (type.isArray()) {
            return new Object[] {sample(type.arrayElementType().orElseThrow(), field)};
        }
        int number = field.contains("session_timeout")
                ? 6000
                : field.matches(".*(acks|bytes|type|type_filter|operation)") ? 2 : 0;
        return switch (((Type.DocumentedType) type).typeName().replaceAll("COMPACT_|NULLABLE_", "")) {
            case "BOOLEAN" -> true;
            case "INT8" -> (byte) number;
            case "INT16" -> (short) number;
            case "INT32", "UINT16" -> number;
            case "INT64" -> (long) number;
            case "FLOAT64" -> 0.0;
            case "UUID" -> Uuid.ZERO_UUID;
            case "STRING" -> field.equals("member_id") ? "" : "orders";
            case "BYTES" -> ByteBuffer.allocate(1);
            case "RECORDS" -> MemoryRecords.EMPTY;
            default -> throw new IllegalArgumentException("No sample of " + type);
        };
    }
}
