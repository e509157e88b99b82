package io.backspool.gateway.internal.protocol;

import java.nio.channels.FileChannel;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.RecordsSend;

/** The records of a response as a range of a file, which the response's {@link Lease} keeps open. Not for TLS. */
public record FileBatches(FileChannel file, long position, int sizeInBytes) implements BaseRecords {
    @Override
    public RecordsSend<? extends BaseRecords> toSend() {
        throw new UnsupportedOperationException("Netty sends these, not Kafka's network layer.");
    }
}
