package io.backspool.cli.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A buffered stream that fills one buffer while another thread writes the last. After a failure it writes no more. */
final class AsyncOutputStream extends OutputStream {
    private static final int BUFFER_BYTES = 512 << 10;

    private final OutputStream target;
    private final ExecutorService writer = Executors.newSingleThreadExecutor(work -> {
        Thread thread = new Thread(work, "backspool-output");
        thread.setDaemon(true);
        return thread;
    });
    private byte[] filling = new byte[BUFFER_BYTES];
    private byte[] spare = new byte[BUFFER_BYTES];
    private int length;
    private boolean failed;
    private CompletableFuture<Void> writing = CompletableFuture.allOf();

    AsyncOutputStream(OutputStream target) {
        this.target = target;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        for (int done = 0; done < count; ) {
            if (length == BUFFER_BYTES) {
                handOver();
            }
            int part = Math.min(count - done, BUFFER_BYTES - length);
            System.arraycopy(bytes, offset + done, filling, length, part);
            length += part;
            done += part;
        }
    }

    /** Returns once the target has taken everything. */
    @Override
    public void flush() throws IOException {
        if (length > 0) {
            handOver();
        }
        await();
        target.flush();
    }

    /** Ends the thread. It neither flushes nor closes the target. */
    @Override
    public void close() {
        writer.shutdown();
    }

    private void handOver() throws IOException {
        await();
        byte[] full = filling;
        int count = length;
        filling = spare;
        spare = full;
        length = 0;
        writing = CompletableFuture.runAsync(
                () -> {
                    try {
                        target.write(full, 0, count);
                    } catch (IOException e) {
                        throw new CompletionException(e);
                    }
                },
                writer);
    }

    private void await() throws IOException {
        if (failed) {
            throw new IOException("An earlier write has failed.");
        }
        try {
            writing.join();
        } catch (CompletionException e) {
            failed = true;
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw e;
        }
    }
}
