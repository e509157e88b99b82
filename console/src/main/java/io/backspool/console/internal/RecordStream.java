package io.backspool.console.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.backspool.Replay;
import io.backspool.model.BackspoolException;
import io.backspool.model.RecordVisitor;
import io.backspool.model.ReplayedRecord;
import io.backspool.spi.Bytes;
import io.backspool.text.internal.RecordPrinter;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One replay on its way to a client. */
final class RecordStream implements RecordVisitor {
    private static final int PREVIEW_BYTES = 200;
    private static final long WARN_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Exchange exchange;
    private final Replay replay;
    private final Commands.Selection selection;
    private final RecordPrinter printer;
    private final @Nullable ScanProgress progress;
    private final long maxBytes;
    private long records;
    private long warnedNanos = System.nanoTime();

    /** A stream that sends only records if it has no progress, and a line in place of each that is larger than so. */
    RecordStream(
            Exchange exchange,
            Replay replay,
            Commands.Selection selection,
            RecordPrinter printer,
            @Nullable ScanProgress progress,
            long maxBytes) {
        this.exchange = exchange;
        this.replay = replay;
        this.selection = selection;
        this.printer = printer;
        this.progress = progress;
        this.maxBytes = maxBytes;
    }

    /** Sends all records, unless the client goes. */
    void run() throws IOException {
        exchange.watch(replay::stop, this::tick);
        try (exchange) {
            replay.scan(this);
        } catch (BackspoolException e) {
            warn();
            throw e;
        }
        if (exchange.isCut()) {
            throw new EOFException("The client has gone.");
        }
        warn();
    }

    private void tick() throws IOException {
        printer.flush();
        if (progress != null) {
            progress.report(replay.bytesRead());
        }
    }

    @Override
    public void visit(ReplayedRecord record) throws IOException {
        records++;
        long bytes = progress == null ? 0 : sizeOf(record);
        exchange.write(() -> {
            if (bytes > maxBytes) {
                printer.flush();
                exchange.event("large", json -> describe(record, bytes, json));
            } else {
                printer.visit(record);
            }
        });
    }

    @Override
    public void idle() throws IOException {
        exchange.write(printer::flush);
        if (System.nanoTime() - warnedNanos > WARN_NANOS) {
            warnedNanos = System.nanoTime();
            exchange.write(this::warn);
        }
    }

    private static long sizeOf(ReplayedRecord record) {
        long bytes = length(record.key()) + length(record.value());
        for (int i = 0; i < record.headerCount(); i++) {
            bytes += record.headerName(i).length() + length(record.headerValue(i));
        }
        return bytes;
    }

    private static long length(@Nullable Bytes bytes) {
        return bytes == null ? 0 : bytes.length();
    }

    private static void describe(ReplayedRecord record, long bytes, JsonGenerator json) throws IOException {
        json.writeStringField("topic", record.topic());
        json.writeNumberField("partition", record.partition());
        json.writeNumberField("generation", record.generation());
        json.writeNumberField("offset", record.offset());
        json.writeNumberField("ts", record.timestamp());
        json.writeNumberField("bytes", bytes);
        json.writeStringField("key_start", start(record.key()));
        json.writeStringField("payload_start", start(record.value()));
    }

    private static @Nullable String start(@Nullable Bytes bytes) {
        if (bytes == null) {
            return null;
        }
        byte[] start = new byte[(int) Math.min(PREVIEW_BYTES, bytes.length())];
        bytes.copyTo(0, start, 0, start.length);
        return new String(start, UTF_8);
    }

    private void warn() throws IOException {
        if (progress != null) {
            printer.flush();
            progress.warn(warnings());
        }
    }

    private List<String> warnings() {
        return Stream.of(replay.warnings(), printer.warnings(), selection.warnings())
                .flatMap(List::stream)
                .toList();
    }

    void sendEnd(boolean withToken) throws IOException {
        exchange.event("end", json -> {
            json.writeNumberField("records", records);
            json.writeBooleanField("exact", replay.isExact());
            json.writeNumberField("unjudged", replay.unjudged());
            json.writeNumberField("undecoded", printer.undecoded());
            if (withToken) {
                json.writeStringField("resume", replay.resumeToken());
            }
        });
    }

    /** Fails where {@code replay} would exit with 1. */
    void failUnlessComplete() {
        if (!replay.isExact() || printer.undecoded() > 0) {
            throw new BackspoolException("The answer is undecoded; allow-incomplete=true takes it as it is. "
                    + warnings().stream().limit(3).collect(Collectors.joining(" ")));
        }
    }
}
