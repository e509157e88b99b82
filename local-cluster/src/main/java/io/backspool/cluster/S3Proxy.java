package io.backspool.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An HTTP proxy on 127.0.0.1 in front of an {@link S3Server}, which records, delays and spoils requests. */
public final class S3Proxy implements S3Endpoint, AutoCloseable {
    /** For {@link #inject}: until {@link #heal}. */
    public static final int ALWAYS = Integer.MAX_VALUE;

    private final S3Server server;
    private final List<Request> requests = new ArrayList<>();
    private final List<Injection> injections = new ArrayList<>();
    private final Map<Socket, Thread> clients = new ConcurrentHashMap<>();
    private final AtomicInteger connections = new AtomicInteger();
    private final DeferredUploads deferred;
    private final int port;
    private ServerSocket listener;
    private Thread acceptor;
    private volatile Duration delay = Duration.ZERO;
    private volatile boolean defersUploads;
    private boolean readOnly;
    private int heals;

    /**
     * A request as it arrived.
     *
     * @param method {@code GET}, {@code PUT} and so on, but {@code LIST} for a listing and {@code DELETE} for a batch
     *     delete
     * @param key the whole key in the bucket, or the prefix of a listing, or empty for a batch delete
     * @param headers with names in lower case
     */
    public record Request(String method, String bucket, String key, Map<String, String> headers) {
        public boolean writes() {
            return !List.of("GET", "HEAD", "LIST").contains(method);
        }

        @Override
        public String toString() {
            return method + " " + key;
        }
    }

    private record Injection(S3Fault fault, AtomicInteger left, Predicate<Request> applies) {}

    private S3Proxy(S3Server server) throws IOException {
        this.server = server;
        deferred = new DeferredUploads(server);
        listener = listen(URI.create("//" + Loopback.freeAddress()).getPort());
        port = listener.getLocalPort();
        acceptor = acceptor(listener);
    }

    public static S3Proxy start(S3Server server) throws IOException {
        S3Proxy proxy = new S3Proxy(server);
        proxy.acceptor.start();
        return proxy;
    }

    @Override
    public URI endpoint() {
        return URI.create("http://" + Loopback.HOST + ":" + port);
    }

    /** Every request since the start or {@link #clearRequests}, spoiled or not, in order. */
    public synchronized List<Request> requests() {
        return List.copyOf(requests);
    }

    public long count(String method) {
        return requests().stream()
                .filter(request -> request.method().equals(method))
                .count();
    }

    public synchronized void clearRequests() {
        requests.clear();
    }

    /** How many connections clients have opened. */
    public int connections() {
        return connections.get();
    }

    /** Holds each request for this long. Requests on other connections go on meanwhile. */
    public void delay(Duration added) {
        delay = added;
    }

    /**
     * Answers unconditional uploads itself, and passes them on only before a request that could miss them. Until then
     * the server takes no CPU for them, like one on another machine.
     */
    public void deferUploads(boolean defer) {
        defersUploads = defer;
    }

    /** Denies access to every write, as a server does to read-only credentials. */
    public synchronized void readOnly(boolean refuseWrites) {
        readOnly = refuseWrites;
    }

    /** Spoils the next requests. A request takes the first fault that applies to it. */
    public void inject(S3Fault fault, int times) {
        inject(fault, times, request -> true);
    }

    public synchronized void inject(S3Fault fault, int times, Predicate<Request> applies) {
        injections.add(new Injection(fault, new AtomicInteger(times), applies));
    }

    /** Forgets the injected faults, closes stalled connections, and passes on held requests. */
    public synchronized void heal() {
        injections.clear();
        heals++;
        notifyAll();
    }

    /** Closes every connection, and refuses new ones until {@link #up}. */
    public void down() throws IOException {
        listener.close();
        try {
            acceptor.join();
        } catch (InterruptedException e) {
            throw ClusterException.interrupted(e);
        }
        for (Map.Entry<Socket, Thread> client : clients.entrySet()) {
            client.getKey().close();
            client.getValue().interrupt();
        }
    }

    /** Listens again, on the same port. */
    public void up() throws IOException {
        if (listener.isClosed()) {
            listener = listen(port);
            acceptor = acceptor(listener);
            acceptor.start();
        }
    }

    @Override
    public void close() throws IOException {
        down();
    }

    boolean defers(Request request) {
        return defersUploads && DeferredUploads.canTake(request);
    }

    /** Records and delays a request, and returns what is to go wrong with it. */
    @Nullable
    S3Fault admit(Request request) throws InterruptedException {
        S3Fault fault = record(request);
        if (!delay.isZero()) {
            Thread.sleep(delay.toMillis());
        }
        return fault;
    }

    private synchronized @Nullable S3Fault record(Request request) throws InterruptedException {
        requests.add(request);
        if (readOnly && request.writes()) {
            return S3Fault.ACCESS_DENIED;
        }
        for (Injection injection : injections) {
            if (injection.left().get() > 0 && injection.applies().test(request)) {
                injection.left().decrementAndGet();
                int before = heals;
                while ((injection.fault() == S3Fault.STALL || injection.fault() == S3Fault.HOLD) && heals == before) {
                    wait();
                }
                return injection.fault();
            }
        }
        return null;
    }

    @SuppressWarnings("AddressSelection") // It is a literal address.
    private static ServerSocket listen(int port) throws IOException {
        ServerSocket socket = new ServerSocket();
        socket.setReuseAddress(true);
        socket.bind(new InetSocketAddress(Loopback.HOST, port), 256);
        return socket;
    }

    private Thread acceptor(ServerSocket socket) {
        return daemon(() -> {
            while (!socket.isClosed()) {
                try {
                    serve(socket.accept());
                } catch (IOException e) {
                    if (!socket.isClosed()) {
                        throw new ClusterException("The S3 proxy cannot accept a connection.", e);
                    }
                }
            }
        });
    }

    private void serve(Socket client) {
        connections.incrementAndGet();
        Thread thread = daemon(() -> {
            try {
                new S3ProxyConnection(this, server, deferred).serve(client);
            } finally {
                clients.remove(client);
            }
        });
        clients.put(client, thread);
        thread.start();
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "s3-proxy");
        thread.setDaemon(true);
        return thread;
    }
}
