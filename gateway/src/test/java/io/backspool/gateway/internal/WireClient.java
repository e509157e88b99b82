package io.backspool.gateway.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.RequestUtils;

/** A socket to a test's gateway, for the requests that no real client sends and the answers that none shows. */
public final class WireClient implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;
    private int sent;
    private int received;

    public WireClient(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(20_000);
        socket.setTcpNoDelay(true);
        this.in = new DataInputStream(socket.getInputStream());
    }

    public static WireClient connect(TestGateway gateway) throws IOException {
        Socket socket = new Socket();
        // A fixed size keeps the kernel from taking a large response off the gateway's hands.
        socket.setReceiveBufferSize(64 << 10);
        socket.connect(new InetSocketAddress("127.0.0.1", gateway.port()));
        return new WireClient(socket);
    }

    /** A request with its length. */
    public static byte[] frame(ApiMessage body, int version, int correlationId) {
        RequestHeaderData header = new RequestHeaderData()
                .setRequestApiKey(body.apiKey())
                .setRequestApiVersion((short) version)
                .setCorrelationId(correlationId)
                .setClientId("test");
        short headerVersion = ApiKeys.forId(body.apiKey()).requestHeaderVersion((short) version);
        ByteBuffer bytes = RequestUtils.serialize(header, headerVersion, body, (short) version);
        return ByteBuffer.allocate(Integer.BYTES + bytes.remaining())
                .putInt(bytes.remaining())
                .put(bytes)
                .array();
    }

    /** A fetch of a topic's first partitions, each from its offset, that does not wait. */
    public static FetchRequestData fetchOf(String topic, int partitionMaxBytes, long... offsets) {
        FetchTopic asked = new FetchTopic().setTopic(topic);
        for (int partition = 0; partition < offsets.length; partition++) {
            asked.partitions()
                    .add(new FetchPartition()
                            .setPartition(partition)
                            .setFetchOffset(offsets[partition])
                            .setPartitionMaxBytes(partitionMaxBytes));
        }
        return new FetchRequestData().setMinBytes(1).setTopics(List.of(asked));
    }

    public static List<Long> offsetsIn(PartitionData partition) {
        List<Long> offsets = new ArrayList<>();
        ((MemoryRecords) partition.records()).records().forEach(record -> offsets.add(record.offset()));
        return offsets;
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    public void send(ApiMessage body, int version) throws IOException {
        write(frame(body, version, sent++));
    }

    public byte[] readFrame() throws IOException {
        byte[] frame = new byte[in.readInt()];
        in.readFully(frame);
        return frame;
    }

    /** Reads the next response into an empty message. It must answer the oldest open request. */
    public <T extends ApiMessage> T receive(T response, int version) throws IOException {
        ByteBufferAccessor bytes = new ByteBufferAccessor(ByteBuffer.wrap(readFrame()));
        short headerVersion = ApiKeys.forId(response.apiKey()).responseHeaderVersion((short) version);
        assertThat(new ResponseHeaderData(bytes, headerVersion).correlationId()).isEqualTo(received++);
        response.read(bytes, (short) version);
        assertThat(bytes.remaining()).isZero();
        return response;
    }

    public <T extends ApiMessage> T ask(ApiMessage request, int version, T response) throws IOException {
        send(request, version);
        return receive(response, version);
    }

    public List<PartitionData> fetch(FetchRequestData request) throws IOException {
        send(request, 12);
        return receiveFetch();
    }

    public List<PartitionData> receiveFetch() throws IOException {
        return receive(new FetchResponseData(), 12).responses().get(0).partitions();
    }

    /** Says which library it is, as a client does first. */
    public void announce(String software) throws IOException {
        var greeting =
                new ApiVersionsRequestData().setClientSoftwareName(software).setClientSoftwareVersion("1");
        ask(greeting, 3, new ApiVersionsResponseData());
    }

    public void assertServed() throws IOException {
        assertThat(ask(new ApiVersionsRequestData(), 0, new ApiVersionsResponseData())
                        .apiKeys())
                .isNotEmpty();
    }

    public boolean hasBytes() throws IOException {
        return in.available() > 0;
    }

    /** Reads until the gateway closes the connection, and fails if it does not. Returns how many bytes came. */
    public int awaitClose() throws IOException {
        int total = 0;
        try {
            byte[] bytes = new byte[64 << 10];
            for (int read = in.read(bytes); read >= 0; read = in.read(bytes)) {
                total += read;
            }
            return total;
        } catch (SocketException reset) {
            return total;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
