package io.backspool.cli.internal;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.text.internal.json.JsonLinesReader;
import io.backspool.text.internal.json.LineDefaults;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** JSON Lines that a user has named: a file, or standard input. */
final class JsonLinesInput implements Closeable {
    static final Path STANDARD_INPUT = Path.of("-");

    private final Terminal terminal;
    private final Path file;
    private final boolean rawBytes;
    private final InputStream input;

    /** Takes the records, and may refuse one as bad input. */
    @FunctionalInterface
    interface Taker {
        void take(ArchivedRecord record) throws IOException;
    }

    JsonLinesInput(Terminal terminal, Path file, boolean rawBytes) {
        this.rawBytes = rawBytes;
        this.terminal = terminal;
        this.file = file;
        input = file.equals(STANDARD_INPUT) ? terminal.in() : open(file);
    }

    private static InputStream open(Path file) {
        if (Files.isDirectory(file)) {
            throw new BadInputException(file + " is a directory. Name a file of JSON Lines, or - for standard input.");
        }
        try {
            return Files.newInputStream(file);
        } catch (IOException e) {
            throw new BadInputException("Cannot read " + ErrorReporter.describe(e));
        }
    }

    String name() {
        return file.equals(STANDARD_INPUT) ? "standard input" : file.toString();
    }

    /** Reads and counts every record. The error for a bad one names its line, and ends with what follows from it. */
    long read(LineDefaults defaults, Taker taker, String consequence) throws IOException {
        boolean piped = file.equals(STANDARD_INPUT);
        long bytes = !piped && Files.isRegularFile(file) ? Files.size(file) : ProgressLine.UNKNOWN;
        try (ProgressLine progress = ProgressLine.ofBytes(terminal, "Reading");
                JsonLinesReader reader =
                        new JsonLinesReader(progress.counting(input, bytes), rawBytes, defaults, terminal::warn)) {
            try {
                long records = 0;
                for (ArchivedRecord record = reader.next(); record != null; record = reader.next()) {
                    taker.take(record);
                    records++;
                }
                return records;
            } catch (BadInputException e) {
                BadInputException located = new BadInputException(
                        name() + ", line " + reader.line() + ": " + e.getMessage() + " " + consequence);
                located.initCause(e);
                throw located;
            }
        }
    }

    @Override
    public void close() throws IOException {
        input.close();
    }
}
