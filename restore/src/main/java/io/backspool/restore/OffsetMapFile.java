package io.backspool.restore;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import io.backspool.internal.io.LocalPathCheck;
import io.backspool.model.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.UUID;

/** Writes a restore's offset map as JSON Lines. It grows under another name, so the file is whole or not there. */
final class OffsetMapFile implements OffsetTranslator.Listener, Closeable {
    private final Path file;
    private final Path staged;
    private final FileChannel channel;
    private final JsonGenerator json;

    private OffsetMapFile(Path file) throws IOException {
        this.file = file;
        staged = file.resolveSibling(".backspool-" + UUID.randomUUID() + ".tmp");
        channel = FileChannel.open(staged, CREATE_NEW, WRITE);
        json = new JsonFactoryBuilder()
                .rootValueSeparator((String) null)
                .build()
                .createGenerator(Channels.newOutputStream(channel));
    }

    /** Begins a map, and refuses a place where none can be written. A link is followed, not replaced. */
    static OffsetMapFile create(Path file) {
        LocalPathCheck.check(file);
        try {
            if (!Files.exists(file)) {
                return new OffsetMapFile(file);
            }
            if (!Files.isRegularFile(file)) {
                throw new FileSystemException(file.toString(), null, "it is not a regular file");
            }
            if (!Files.isWritable(file)) {
                throw new AccessDeniedException(file.toString());
            }
            return new OffsetMapFile(file.toRealPath());
        } catch (IOException e) {
            throw new BadInputException(cannotWrite(file, e) + " Name a file in a directory that you can write to.");
        }
    }

    @Override
    public void accept(OffsetTranslator.Run run) throws IOException {
        try {
            json.writeStartObject();
            json.writeStringField("topic", run.topic());
            json.writeNumberField("partition", run.partition());
            json.writeNumberField("old_offset", run.oldOffset());
            json.writeStringField("new_topic", run.newTopic());
            json.writeNumberField("new_offset", run.newOffset());
            json.writeNumberField("records", run.records());
            json.writeBooleanField("end", run.records() == 0);
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new IOException(cannotWrite(file, e), e);
        }
    }

    /** Gives the map its name. */
    void publish() throws IOException {
        try {
            json.flush();
            channel.force(true);
            channel.close();
            Files.move(staged, file, ATOMIC_MOVE);
        } catch (IOException e) {
            throw new IOException(cannotWrite(file, e), e);
        }
    }

    private static String cannotWrite(Path file, IOException failure) {
        String reason = failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
        if (failure instanceof NoSuchFileException) {
            reason = "there is no such directory";
        } else if (failure instanceof AccessDeniedException) {
            reason = "permission denied";
        }
        return "Cannot write the offset map " + file + ": " + reason + ".";
    }

    /** Discards a map that was not published. */
    @Override
    public void close() throws IOException {
        channel.close();
        Files.deleteIfExists(staged);
    }
}
