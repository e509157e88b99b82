package io.backspool.cli.internal;

import io.backspool.model.Progress;
import io.backspool.text.internal.HumanFormat;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.function.LongFunction;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarConsumer;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/**
 * A progress bar on standard error. It appears only on a terminal, once work has lasted a while, and leaves no trace.
 * Work of unknown size gets a plain count.
 */
final class ProgressLine implements Progress, AutoCloseable {
    /** The total of work whose end is not known. */
    static final long UNKNOWN = -1;

    private static final Duration PATIENCE = Duration.ofMillis(500);
    private static final int REDRAW_MILLIS = 200;

    private final @Nullable ProgressBar bar;

    private ProgressLine(
            Terminal terminal, boolean shown, String task, String unit, long unitSize, LongFunction<String> amount) {
        bar = shown
                ? new ProgressBarBuilder()
                        .setTaskName(task)
                        .setUnit(unit, unitSize)
                        .setInitialMax(UNKNOWN)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(REDRAW_MILLIS)
                        .continuousUpdate()
                        .setConsumer(new Display(terminal, done -> task + " " + amount.apply(done)))
                        .build()
                : null;
    }

    static ProgressLine ofBytes(Terminal terminal, String task) {
        return new ProgressLine(terminal, terminal.screen().showsErrors(), task, " MiB", 1 << 20, HumanFormat::size);
    }

    static ProgressLine of(Terminal terminal, String task, String things) {
        return new ProgressLine(
                terminal,
                terminal.screen().showsErrors(),
                task,
                " " + things,
                1,
                done -> HumanFormat.number(done) + " " + things);
    }

    /** A bar for records that go to standard output. On a terminal they show the progress themselves. */
    static ProgressLine ofOutput(Terminal terminal, String task) {
        TerminalInfo screen = terminal.screen();
        return new ProgressLine(
                terminal,
                screen.showsErrors() && !screen.showsOutput(),
                task,
                " records",
                1,
                done -> HumanFormat.count(done, "record"));
    }

    @Override
    public void update(long done, long total) {
        if (bar != null) {
            bar.maxHint(total).stepTo(done);
        }
    }

    /** Counts one more, of work whose total is not known. */
    void step() {
        if (bar != null) {
            bar.step();
        }
    }

    /** The stream, with the bytes that are read in bulk counted. */
    InputStream counting(InputStream input, long total) {
        return new FilterInputStream(input) {
            private long done;

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                int count = super.read(target, offset, length);
                done += Math.max(0, count);
                update(done, total);
                return count;
            }
        };
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
        }
    }

    /** Draws through the terminal, which keeps the bar out of the way of messages. */
    private final class Display implements ProgressBarConsumer {
        private final Terminal terminal;
        private final LongFunction<String> count;
        private final long start = System.nanoTime();

        Display(Terminal terminal, LongFunction<String> count) {
            this.terminal = terminal;
            this.count = count;
        }

        @Override
        public int getMaxRenderedLength() {
            return terminal.screen().columns() - 1;
        }

        @Override
        public void accept(String drawn) {
            if (bar != null && System.nanoTime() - start >= PATIENCE.toNanos()) {
                String line = bar.isIndefinite() ? count.apply(bar.getCurrent()) : drawn;
                terminal.showStatus(line.substring(0, Math.min(line.length(), getMaxRenderedLength())));
            }
        }

        @Override
        public void close() {
            terminal.clearStatus();
        }
    }
}
