package io.backspool.gateway.internal.net;

import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.NetUtil;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.errors.DisconnectException;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection. It takes up the next request only when the last response is written, which keeps responses in
 * order. All of its state belongs to the event loop.
 */
// The outcome of a write or a close arrives as an event.
@SuppressWarnings("FutureReturnValueIgnored")
final class Connection extends ChannelInboundHandlerAdapter {
    /** Reading goes on this far behind a request that is being answered, because only a read notices a close. */
    private static final int READ_AHEAD_BYTES = 8 << 10;

    /** Slows the guessing of passwords, as a broker does. */
    private static final int FAILED_LOGIN_DELAY_MS = 100;

    private final SocketChannel channel;
    private final Listener listener;
    private final ConnectionTable table;
    private final ThrottledWarnings warnings;
    private final @Nullable SslHandler tls;
    private final PlainLogin login;
    private final RequestDispatcher dispatcher;
    private final String host;
    private final String peer;
    private final FrameReader frames = new FrameReader();
    private final long openedAt = System.nanoTime();

    /** The request that waits for a worker. A close takes it away, so that the workers' queue holds no memory. */
    private final AtomicReference<byte @Nullable []> queued = new AtomicReference<>();

    private @Nullable InetSocketAddress broker;
    private @Nullable Response response;
    private boolean handling;
    private int requestBytes;
    private long waitingSince = openedAt;
    private boolean closed;

    Connection(SocketChannel channel, Listener listener, ConnectionTable table, ThrottledWarnings warnings) {
        this.channel = channel;
        this.listener = listener;
        this.table = table;
        this.warnings = warnings;
        this.tls = channel.pipeline().get(SslHandler.class);
        this.login = new PlainLogin(listener.settings().login());
        this.host = NetUtil.toAddressString(channel.remoteAddress().getAddress());
        this.dispatcher = new RequestDispatcher(listener.apis(), login, channel.remoteAddress());
        this.peer = NetUtil.toSocketAddressString(host, channel.remoteAddress().getPort());
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        table.add(this);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        try {
            if (!closed) {
                frames.add(bytes);
                takeRequest();
            }
        } finally {
            bytes.release();
        }
    }

    private void takeRequest() {
        if (!handling && response == null) {
            byte[] frame = frames.next(login.isDone() ? Limits.REQUEST_BYTES : Limits.REQUEST_BYTES_BEFORE_LOGIN);
            if (frame != null) {
                dispatch(frame);
            }
        }
        boolean busy = handling || response != null;
        channel.config().setAutoRead(!busy || frames.unreadBytes() < READ_AHEAD_BYTES);
        chargeHeap();
    }

    private void dispatch(byte[] frame) {
        if (broker == null) {
            broker = listener.advertisedTo(channel.localAddress(), tls == null ? null : tls.engine());
        }
        InetSocketAddress advertised = broker;
        handling = true;
        requestBytes = frame.length;
        queued.set(frame);
        CompletableFuture.completedFuture(queued)
                .thenComposeAsync(
                        request -> {
                            byte[] taken = request.getAndSet(null);
                            return taken == null
                                    ? CompletableFuture.<Response>failedFuture(new DisconnectException())
                                    : dispatcher.answer(taken, advertised);
                        },
                        listener.workersFor(frame))
                .whenComplete(this::handOver);
    }

    /** Runs on whichever thread completed the answer. */
    private void handOver(@Nullable Response answer, @Nullable Throwable failure) {
        try {
            if (answer != null) {
                channel.eventLoop().execute(() -> respond(answer));
            } else if (failure != null) {
                channel.eventLoop().execute(() -> failRequest(failure));
            }
        } catch (RejectedExecutionException gatewayClosed) {
            if (answer != null) {
                answer.release();
            }
        }
    }

    private void respond(Response answer) {
        if (closed) {
            answer.release();
            return;
        }
        handling = false;
        requestBytes = 0;
        response = answer;
        waitingSince = System.nanoTime();
        if (login.failure() == null) {
            writeNextPiece();
        } else {
            channel.eventLoop().schedule(this::writeNextPiece, FAILED_LOGIN_DELAY_MS, TimeUnit.MILLISECONDS);
        }
        chargeHeap();
    }

    private void writeNextPiece() {
        if (closed || response == null) {
            return;
        }
        try {
            waitingSince = System.nanoTime();
            List<ReferenceCounted> piece = response.nextPiece(tls != null);
            if (piece.isEmpty()) {
                finishResponse();
                return;
            }
            for (ReferenceCounted part : piece.subList(0, piece.size() - 1)) {
                channel.write(part, channel.voidPromise());
            }
            channel.writeAndFlush(piece.get(piece.size() - 1)).addListener(written -> {
                if (written.isSuccess()) {
                    // As a task, so that other connections get their turn between the pieces.
                    channel.eventLoop().execute(this::writeNextPiece);
                } else {
                    fail(written.cause());
                }
            });
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    private void finishResponse() {
        releaseResponse();
        BadRequestException failedLogin = login.failure();
        if (failedLogin == null) {
            takeRequest();
        } else {
            fail(failedLogin);
        }
    }

    private void releaseResponse() {
        if (response != null) {
            response.release();
            response = null;
        }
    }

    private void chargeHeap() {
        if (!closed) {
            table.charge(this, frames.heapBytes() + requestBytes + (response == null ? 0L : response.heapBytes()));
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslHandshakeCompletionEvent handshake && !handshake.isSuccess()) {
            // Later, since the alert that tells the client why is not yet sent.
            channel.eventLoop().execute(() -> fail(handshake.cause()));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        fail(cause);
    }

    private void fail(Throwable failure) {
        Throwable cause = unwrap(failure);
        if (cause instanceof NotSslRecordException) {
            close("not-tls", "it does not speak TLS, and this port does. Put SSL in the client's security.protocol.");
        } else if (cause instanceof SSLException) {
            close("tls-failure", "TLS failed: " + cause.getMessage() + ". Does the client trust the certificate?");
        } else if (cause instanceof IOException) {
            // The client has gone, which is its right.
            close();
        } else {
            failRequest(cause);
        }
    }

    private void failRequest(Throwable failure) {
        Throwable cause = unwrap(failure);
        if (cause instanceof BadRequestException bad) {
            close(bad.kind(), bad.getMessage());
        } else if (cause instanceof DisconnectException) {
            close("refusal", cause.getMessage());
        } else {
            close(cause.getClass().getName(), "its request failed with " + cause);
        }
    }

    private static Throwable unwrap(Throwable failure) {
        boolean wraps = failure instanceof CompletionException || failure instanceof DecoderException;
        return wraps && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** Closes it, and says why. */
    void close(String kind, @Nullable String why) {
        if (!closed) {
            warnings.warn(kind, "Closed the connection from " + peer + ": " + why);
            close();
        }
    }

    void close() {
        if (!closed) {
            closed = true;
            table.remove(this);
            frames.clear();
            queued.set(null);
            dispatcher.close();
            // This goes past the TLS handler, which would wait for a client that does not read to take its goodbye.
            ChannelHandlerContext first = channel.pipeline().firstContext();
            if (first != null) {
                first.close();
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close();
        // Only now can no write be reading the response's buffers.
        releaseResponse();
    }

    /** Whether the client is past the TLS handshake and the login, where there are any. */
    boolean isAdmitted() {
        return login.isDone() && (tls == null || tls.handshakeFuture().isSuccess());
    }

    String host() {
        return host;
    }

    long ageNanos(long now) {
        return now - openedAt;
    }

    /** For how long the gateway has waited for the client, to send a whole request or to read a piece of a response. */
    long waitedNanos(long now) {
        return handling ? 0 : now - waitingSince;
    }

    boolean holdsWantedMemory() {
        return response != null && response.holdsWantedMemory();
    }
}
