package io.backspool.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.cluster.Broker;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Produces a record with any timestamp. Brokers accept negative ones, but the Java producer will not send them. */
final class RawProducer {
    private static final int CRC_AT = 17;

    private RawProducer() {}

    /** Sends one record to partition 0, in version 3 of the Produce request. */
    static void send(Broker broker, String topic, long timestamp) throws IOException {
        byte[] name = topic.getBytes(UTF_8);
        ByteBuffer batch = batch(timestamp);
        ByteBuffer request = ByteBuffer.allocate(1024).putInt(0);
        // The API's key and version, a correlation ID and no client ID; then no transaction, acks and a timeout.
        request.putShort((short) 0).putShort((short) 3).putInt(1).putShort((short) -1);
        request.putShort((short) -1).putShort((short) 1).putInt(30_000);
        request.putInt(1).putShort((short) name.length).put(name);
        request.putInt(1).putInt(0).putInt(batch.remaining()).put(batch);
        request.putInt(0, request.position() - Integer.BYTES);

        URI address = URI.create("//" + broker.bootstrapServers());
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write(request.array(), 0, request.position());
            DataInputStream reply = new DataInputStream(socket.getInputStream());
            // Its size, the correlation ID, the number of topics, the topic, the number of partitions, the partition.
            reply.skipNBytes(4 + 4 + 4 + 2 + name.length + 4 + 4);
            assertThat(reply.readShort()).as("the broker's error code").isZero();
        }
    }

    private static ByteBuffer batch(long timestamp) {
        // Its length, no attributes, no deltas, a null key, a value of one byte and no headers, as zigzag varints.
        byte[] record = {14, 0, 0, 0, 1, 2, 'x', 0};
        ByteBuffer batch = ByteBuffer.allocate(61 + record.length);
        batch.putLong(0).putInt(batch.capacity() - 12).putInt(-1).put((byte) 2).putInt(0);
        batch.putShort((short) 0).putInt(0).putLong(timestamp).putLong(timestamp);
        batch.putLong(-1).putShort((short) -1).putInt(-1).putInt(1).put(record);
        CRC32C crc = new CRC32C();
        crc.update(batch.flip().duplicate().position(CRC_AT + Integer.BYTES));
        return batch.putInt(CRC_AT, (int) crc.getValue());
    }
}
