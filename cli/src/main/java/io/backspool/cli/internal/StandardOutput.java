package io.backspool.cli.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Objects;

/** Standard output, which tells a reader that has seen enough, such as {@code head}, from a write that failed. */
final class StandardOutput extends OutputStream {
    private final OutputStream target;

    StandardOutput(OutputStream target) {
        this.target = target;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            target.write(bytes, offset, length);
        } catch (IOException e) {
            throw isClosedPipe(e)
                    ? new ClosedPipeException(e)
                    : new IOException("Cannot write to standard output: " + e.getMessage(), e);
        }
    }

    @Override
    public void flush() throws IOException {
        target.flush();
    }

    /** Java gives no error number, and the text follows the locale, so this breaks a pipe to learn the text. */
    private static boolean isClosedPipe(IOException failure) throws IOException {
        Pipe pipe = Pipe.open();
        pipe.source().close();
        try (Pipe.SinkChannel sink = pipe.sink()) {
            sink.write(ByteBuffer.allocate(1));
            return false;
        } catch (IOException closed) {
            return Objects.equals(closed.getMessage(), failure.getMessage());
        }
    }

    /** Nobody reads standard output any more. */
    static final class ClosedPipeException extends IOException {
        ClosedPipeException(IOException cause) {
            super(cause);
        }
    }
}
