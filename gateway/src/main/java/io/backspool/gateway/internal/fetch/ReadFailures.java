package io.backspool.gateway.internal.fetch;

import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import io.backspool.model.BackspoolException;
import io.backspool.text.internal.HumanFormat;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** Why a partition cannot be read: a warning for whoever runs the gateway, and an error code for the client. */
final class ReadFailures {
    private final ThrottledWarnings warnings;

    ReadFailures(ThrottledWarnings warnings) {
        this.warnings = warnings;
    }

    /** Not KAFKA_STORAGE_ERROR, at which clients quietly wait for another broker to take over. */
    Errors unreadable(TopicPartition partition, Exception cause) {
        String why = cause instanceof BackspoolException ? cause.getMessage() : cause.toString();
        warnings.warn(
                "read " + cause.getClass().getName(),
                "Cannot read " + partition + ", and its clients get CORRUPT_MESSAGE: " + why);
        return Errors.CORRUPT_MESSAGE;
    }

    Errors tooLarge(TopicPartition partition, long offset, int bytes, long budget) {
        warnings.warn(
                "large-batch",
                "The batch at offset " + offset + " of " + partition + " has " + HumanFormat.size(bytes)
                        + ", and the gateway has " + HumanFormat.size(budget)
                        + " for records. Give it more memory, as with JAVA_OPTS=-Xmx1g.");
        return Errors.MESSAGE_TOO_LARGE;
    }

    Errors outOfMemory(String purpose) {
        warnings.warn(
                "out-of-memory",
                "Memory ran out for " + purpose + ". Give the gateway more, as with JAVA_OPTS=-Xmx1g.");
        return Errors.MESSAGE_TOO_LARGE;
    }

    Errors tooOldForZstd(TopicPartition partition) {
        warnings.warn(
                "zstd",
                partition
                        + " is compressed with zstd, which a client cannot fetch. Use one made for Kafka 2.1 or later,"
                        + " or set its protocol version to that.");
        return Errors.UNSUPPORTED_COMPRESSION_TYPE;
    }
}
