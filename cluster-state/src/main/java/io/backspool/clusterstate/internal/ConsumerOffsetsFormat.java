package io.backspool.clusterstate.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the commits in {@code __consumer_offsets}.
 *
 * <pre>
 * key   := type(2) group topic partition(4)       types 0 and 1; the others are not commits
 * value := version(2) offset(8) leaderEpoch(4)? metadata commitTimestamp(8) expireTimestamp(8)? tags?
 * </pre>
 *
 * The leader epoch is there from version 3 on, and the expiry only in version 1. A string has its length in two bytes.
 * Version 4 has that length plus one as a varint instead, and ends with tagged fields, of which 0 is the topic's ID.
 */
final class ConsumerOffsetsFormat {
    static final String TOPIC = "__consumer_offsets";

    private static final int FLEXIBLE = 4;
    private static final int UUID_BYTES = 16;

    private ConsumerOffsetsFormat() {}

    /** What a commit is the position of. */
    record CommitKey(String group, String topic, int partition) {
        static final Comparator<CommitKey> ORDER = Comparator.comparing(CommitKey::group)
                .thenComparing(CommitKey::topic)
                .thenComparingInt(CommitKey::partition);

        static CommitKey of(Commit commit) {
            return new CommitKey(commit.group(), commit.topic(), commit.partition());
        }
    }

    record Value(Commit commit, long commitTimestamp) {}

    /** A record that is a commit, or may be one, and cannot be read. */
    static final class UndecodableException extends Exception {
        private static final long serialVersionUID = 1L;

        UndecodableException(String reason) {
            super(reason, null, false, false);
        }
    }

    /** Returns null for a record of another type. */
    static @Nullable CommitKey key(byte[] bytes) throws UndecodableException {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            short type = in.getShort();
            if (type != 0 && type != 1) {
                return null;
            }
            return new CommitKey(text(in, in.getShort()), text(in, in.getShort()), in.getInt());
        } catch (BufferUnderflowException e) {
            throw new UndecodableException("its key is malformed");
        }
    }

    static Value value(CommitKey key, byte[] bytes) throws UndecodableException {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            short version = in.getShort();
            if (version < 0 || version > FLEXIBLE) {
                throw new UndecodableException("its value has version " + version + ", which this release cannot read");
            }
            long offset = in.getLong();
            if (version >= 3) {
                in.getInt();
            }
            int length = version == FLEXIBLE ? varint(in) - 1 : in.getShort();
            String metadata = length == -1 ? "" : text(in, length);
            long timestamp = in.getLong();
            String topicId = version == FLEXIBLE ? topicId(in) : "";
            return new Value(
                    new Commit(key.group(), key.topic(), key.partition(), offset, metadata, topicId), timestamp);
        } catch (BufferUnderflowException e) {
            throw new UndecodableException("its value is malformed");
        }
    }

    /** The partition that holds a group's commits, if the topic has this many. */
    static int partitionOf(String group, int partitions) {
        int hash = group.hashCode();
        return (hash == Integer.MIN_VALUE ? 0 : Math.abs(hash)) % partitions;
    }

    private static String topicId(ByteBuffer in) {
        String id = "";
        for (int fields = varint(in); fields > 0; fields--) {
            int tag = varint(in);
            byte[] field = bytes(in, varint(in));
            if (tag == 0 && field.length == UUID_BYTES && !Arrays.equals(field, new byte[UUID_BYTES])) {
                id = Base64.getUrlEncoder().withoutPadding().encodeToString(field);
            }
        }
        return id;
    }

    private static int varint(ByteBuffer in) {
        int value = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7f) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new BufferUnderflowException();
    }

    private static String text(ByteBuffer in, int length) {
        return new String(bytes(in, length), UTF_8);
    }

    private static byte[] bytes(ByteBuffer in, int length) {
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
