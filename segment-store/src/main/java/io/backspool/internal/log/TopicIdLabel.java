package io.backspool.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.segment.GenerationDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * The ID of the topic that a generation was archived from.
 *
 * <pre>
 * body := confirmedOffset(8) id
 * </pre>
 *
 * @param id as Kafka's tools print it
 * @param confirmedOffset the last offset that had been archived at a time when the topic still had this ID, or -1
 */
public record TopicIdLabel(String id, long confirmedOffset) {
    /** A generation's label, with the offset that it was first given. */
    public static Optional<TopicIdLabel> read(GenerationDirectory directory) throws IOException {
        return read(SourceFile.TOPIC_ID, directory);
    }

    /** A generation's label, with the latest offset that was saved. */
    public static Optional<TopicIdLabel> readConfirmed(GenerationDirectory directory) throws IOException {
        Optional<TopicIdLabel> later = read(SourceFile.TOPIC_ID_CONFIRMED, directory);
        return read(directory)
                .map(first -> later.filter(label -> label.id.equals(first.id)).orElse(first));
    }

    private static Optional<TopicIdLabel> read(SourceFile file, GenerationDirectory directory) throws IOException {
        return file.read(directory)
                .filter(body -> body.remaining() > Long.BYTES)
                .map(body -> {
                    long confirmed = body.getLong();
                    return new TopicIdLabel(UTF_8.decode(body).toString(), confirmed);
                });
    }

    /** Replaces a corrupt label with its confirmed copy and returns true, or deletes it if there is none. */
    public static boolean repair(GenerationDirectory directory) throws IOException {
        Optional<TopicIdLabel> copy = read(SourceFile.TOPIC_ID_CONFIRMED, directory);
        if (copy.isPresent()) {
            SourceFile.TOPIC_ID.write(directory, copy.get().body(), true);
        } else {
            directory.disk().delete(SourceFile.TOPIC_ID.path(directory));
            directory.disk().syncDirectory(directory.path());
        }
        return copy.isPresent();
    }

    /** Labels a generation, durably. */
    public void write(GenerationDirectory directory) throws IOException {
        directory.disk().delete(SourceFile.TOPIC_ID_CONFIRMED.path(directory));
        SourceFile.TOPIC_ID.write(directory, body(), true);
    }

    /** Saves the offset of a generation that has this ID, but not durably. */
    public void writeConfirmed(GenerationDirectory directory) throws IOException {
        SourceFile.TOPIC_ID_CONFIRMED.write(directory, body(), false);
    }

    private ByteBuffer body() {
        byte[] text = id.getBytes(UTF_8);
        return ByteBuffer.allocate(Long.BYTES + text.length)
                .putLong(confirmedOffset)
                .put(text)
                .flip();
    }
}
