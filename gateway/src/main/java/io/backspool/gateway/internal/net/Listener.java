package io.backspool.gateway.internal.net;

import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import io.backspool.model.BadInputException;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.net.ssl.SSLEngine;
import org.apache.kafka.common.protocol.ApiKeys;
import org.jspecify.annotations.Nullable;

/** The gateway's port. One event loop moves the bytes of all connections, and workers do all else. */
public final class Listener implements AutoCloseable {
    private static final int SWEEPS_PER_STALL = 8;
    private static final int ATTEMPTS_AT_A_FREE_PORT = 10;

    private final ListenerSettings settings;
    private final Map<ApiKeys, Api> apis;
    private final Threads threads;
    private final ThrottledWarnings warnings;
    private final @Nullable ServerCertificate certificate;
    private final ConnectionTable table;
    private final EventLoop loop;
    private final List<Channel> ports = new ArrayList<>();

    /**
     * The threads that a listener runs on.
     *
     * @param fetches are apart from the other requests, so that no heartbeat queues behind the reading of logs
     */
    public record Threads(ThreadFactory eventLoop, Executor fetches, Executor otherRequests) {}

    private Listener(
            ListenerSettings settings, Limits limits, List<Api> apis, Threads threads, ThrottledWarnings warnings) {
        this.settings = settings;
        this.apis = apis.stream().collect(Collectors.toUnmodifiableMap(Api::key, Function.identity()));
        this.threads = threads;
        this.warnings = warnings;
        this.certificate = settings.tls()
                .map(files -> ServerCertificate.read(files, message -> warnings.warn("certificate", message)))
                .orElse(null);
        this.table = new ConnectionTable(limits);
        this.loop = new SingleThreadIoEventLoop(null, threads.eventLoop(), NioIoHandler.newFactory());
    }

    /**
     * Binds the port.
     *
     * @throws BadInputException if the settings are refused, a TLS file is at fault, or the address cannot be bound
     */
    public static Listener open(
            ListenerSettings settings, Limits limits, List<Api> apis, Threads threads, ThrottledWarnings warnings) {
        settings.check();
        Listener listener = new Listener(settings, limits, apis, threads, warnings);
        try {
            listener.bind(limits);
            return listener;
        } catch (RuntimeException e) {
            listener.close();
            throw e;
        }
    }

    private void bind(Limits limits) {
        // Records have their own buffers and all else is small, so a pool would only hold memory that no limit counts.
        ByteBufAllocator allocator = new UnpooledByteBufAllocator(false, true);
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(loop)
                .channelFactory(NioServerSocketChannel::new)
                .childOption(ChannelOption.ALLOCATOR, allocator)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        if (certificate != null) {
                            channel.pipeline().addLast(certificate.newHandler(allocator));
                        }
                        channel.pipeline().addLast(new Connection(channel, Listener.this, table, warnings));
                    }
                });
        bindPorts(bootstrap);
        sweepEvery(limits.stall().dividedBy(SWEEPS_PER_STALL));
    }

    /** Clients take localhost to mean 127.0.0.1 or ::1, so with the one the gateway must have the other too. */
    private void bindPorts(ServerBootstrap bootstrap) {
        InetSocketAddress wanted = settings.address();
        for (int attempt = 1; ; attempt++) {
            ChannelFuture bound = bootstrap.bind(wanted).awaitUninterruptibly();
            if (!bound.isSuccess()) {
                throw cannotListen(wanted, bound, ". Choose another address or port with --listen.");
            }
            ports.add(bound.channel());
            if (!wanted.getAddress().equals(NetUtil.LOCALHOST4)) {
                return;
            }
            InetSocketAddress ipv6 =
                    new InetSocketAddress(NetUtil.LOCALHOST6, address().getPort());
            ChannelFuture twin = bootstrap.bind(ipv6).awaitUninterruptibly();
            if (twin.isSuccess()) {
                ports.add(twin.channel());
                return;
            }
            if (!hasIpv6Loopback()) {
                return;
            }
            if (wanted.getPort() != 0 || attempt == ATTEMPTS_AT_A_FREE_PORT) {
                throw cannotListen(
                        ipv6,
                        twin,
                        ". Clients of localhost could reach another program there. Choose another port with --listen.");
            }
            ports.remove(0).close().awaitUninterruptibly();
        }
    }

    /** A failure to bind tells a port that is taken from a machine without IPv6 only in the system's language. */
    private static boolean hasIpv6Loopback() {
        try (ServerSocket probe = new ServerSocket(0, 1, NetUtil.LOCALHOST6)) {
            return probe.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    private static BadInputException cannotListen(InetSocketAddress address, ChannelFuture failed, String advice) {
        return new BadInputException("Cannot listen on " + NetUtil.toSocketAddressString(address) + ": "
                + failed.cause().getMessage() + advice);
    }

    /** A periodic task would end unseen at its first failure, as when the heap is full for a moment. */
    // The sweep ends with the event loop.
    @SuppressWarnings("FutureReturnValueIgnored")
    private void sweepEvery(Duration period) {
        loop.schedule(
                () -> {
                    sweepEvery(period);
                    table.sweep();
                },
                period.toNanos(),
                TimeUnit.NANOSECONDS);
    }

    /** The address that is bound. */
    public InetSocketAddress address() {
        return (InetSocketAddress) Objects.requireNonNull(ports.get(0).localAddress());
    }

    /** What a client's {@code bootstrap.servers} is. */
    public String bootstrapServer() {
        InetSocketAddress listening = settings.address();
        String host = listening.getHostString();
        if (listening.getAddress().isAnyLocalAddress()) {
            host = "localhost";
        } else if (NetUtil.isValidIpV6Address(host)) {
            // Java spells out every zero.
            host = NetUtil.toAddressString(listening.getAddress());
        }
        return NetUtil.toSocketAddressString(
                settings.advertisedOr(host, address().getPort()));
    }

    /** Whether it has a certificate that is its own issuer, which clients must be told to trust. */
    public boolean isSelfSigned() {
        return certificate != null && certificate.isSelfSigned();
    }

    ListenerSettings settings() {
        return settings;
    }

    Map<ApiKeys, Api> apis() {
        return apis;
    }

    Executor workersFor(byte[] frame) {
        return RequestDispatcher.isFetch(frame) ? threads.fetches() : threads.otherRequests();
    }

    /** Where a client that has reached a local address is told to find the gateway. */
    InetSocketAddress advertisedTo(InetSocketAddress reached, @Nullable SSLEngine tls) {
        Optional<String> name =
                certificate == null || tls == null ? Optional.empty() : certificate.nameFor(reached.getAddress(), tls);
        return settings.advertisedOr(
                name.orElseGet(() -> NetUtil.toAddressString(reached.getAddress())), reached.getPort());
    }

    /** Closes the port and all connections, which cancels their requests, and lets the event loop end. */
    @Override
    public void close() {
        if (!loop.isShuttingDown()) {
            ports.forEach(port -> port.close().awaitUninterruptibly());
            loop.submit(table::closeAll).awaitUninterruptibly();
            loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
        }
    }
}
