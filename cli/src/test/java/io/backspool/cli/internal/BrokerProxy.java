package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.backspool.cluster.Broker;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.protocol.ApiKeys;
import org.jspecify.annotations.Nullable;

/** Stands between a client and real brokers on loopback, so that a test can make a fault hit one chosen request. */
final class BrokerProxy implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    private final Map<Integer, ServerSocket> listenersByBrokerPort = new LinkedHashMap<>();
    private final List<Closeable> sockets = new CopyOnWriteArrayList<>();
    private final List<Throwable> failures = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger produceRequests = new AtomicInteger();
    private final Fault fault;

    /** Sees each request first. Unless it cuts the connection, the client then gets the answer. */
    @FunctionalInterface
    interface Fault {
        void apply(Exchange exchange) throws Exception;
    }

    /** One request, which the broker has not seen yet. */
    static final class Exchange {
        /** With its header, and without its length. */
        byte[] request;

        private final int produceNumber;
        private final Socket client;
        private final Socket broker;
        private byte @Nullable [] answer;

        private Exchange(byte[] request, int produceNumber, Socket client, Socket broker) {
            this.request = request;
            this.produceNumber = produceNumber;
            this.client = client;
            this.broker = broker;
        }

        boolean is(ApiKeys api) {
            return ByteBuffer.wrap(request).getShort() == api.id;
        }

        /** Whether this is the proxy's produce request of that number, counted from 1. */
        boolean isProduce(int number) {
            return produceNumber == number;
        }

        /** Closes the client's connection. */
        void cut() throws IOException {
            client.close();
        }

        /** Passes the request on, once, and waits for the broker's answer. */
        byte[] forward() throws IOException {
            if (answer == null) {
                write(broker, request);
                answer = read(broker);
            }
            return answer;
        }
    }

    BrokerProxy(Fault fault, Broker... brokers) throws IOException {
        this.fault = fault;
        for (Broker broker : brokers) {
            ServerSocket listener = new ServerSocket(0, 50, InetAddress.getByName(HOST));
            sockets.add(listener);
            listenersByBrokerPort.put(
                    Integer.valueOf(broker.bootstrapServers().substring(HOST.length() + 1)), listener);
        }
        listenersByBrokerPort.forEach((port, listener) -> threads.execute(() -> accept(listener, port)));
    }

    /** The address that stands for the first broker. */
    String address() {
        return HOST + ":" + listenersByBrokerPort.values().iterator().next().getLocalPort();
    }

    int produceRequests() {
        return produceRequests.get();
    }

    private void accept(ServerSocket listener, int brokerPort) {
        try {
            while (true) {
                Socket client = listener.accept();
                sockets.add(client);
                threads.execute(() -> relay(client, brokerPort));
            }
        } catch (IOException e) {
            // The proxy is closed.
        }
    }

    private void relay(Socket client, int brokerPort) {
        try (client;
                Socket broker = new Socket(InetAddress.getByName(HOST), brokerPort)) {
            sockets.add(broker);
            while (true) {
                byte[] request = read(client);
                boolean produces = ByteBuffer.wrap(request).getShort() == ApiKeys.PRODUCE.id;
                Exchange exchange =
                        new Exchange(request, produces ? produceRequests.incrementAndGet() : 0, client, broker);
                fault.apply(exchange);
                if (client.isClosed()) {
                    return;
                }
                write(client, readdress(exchange.forward()));
            }
        } catch (IOException | InterruptedException e) {
            // One side has gone, and the other now sees that.
        } catch (Exception | AssertionError e) {
            failures.add(e);
        }
    }

    /** Wherever an answer names a broker, the port follows the host. */
    private byte[] readdress(byte[] answer) {
        String bytes = new String(answer, ISO_8859_1);
        for (var entry : listenersByBrokerPort.entrySet()) {
            bytes = bytes.replace(
                    endpoint(entry.getKey()), endpoint(entry.getValue().getLocalPort()));
        }
        return bytes.getBytes(ISO_8859_1);
    }

    private static String endpoint(int port) {
        return HOST + new String(ByteBuffer.allocate(Integer.BYTES).putInt(port).array(), ISO_8859_1);
    }

    private static byte[] read(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        byte[] frame = new byte[in.readInt()];
        in.readFully(frame);
        return frame;
    }

    private static void write(Socket socket, byte[] frame) throws IOException {
        socket.getOutputStream()
                .write(ByteBuffer.allocate(Integer.BYTES + frame.length)
                        .putInt(frame.length)
                        .put(frame)
                        .array());
    }

    @Override
    public void close() throws IOException {
        for (Closeable socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
        if (!failures.isEmpty()) {
            throw new AssertionError("The fault failed.", failures.get(0));
        }
    }
}
