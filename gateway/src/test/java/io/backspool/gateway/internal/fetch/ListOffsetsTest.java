package io.backspool.gateway.internal.fetch;

import static io.backspool.gateway.internal.TestGateway.START;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Query;
import io.backspool.gateway.internal.TestGateway;
import io.backspool.gateway.internal.WireClient;
import io.backspool.gateway.internal.net.ListenerSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListOffsetsTest {
    private static TestGateway gateway;

    @BeforeAll
    static void start(@TempDir Path store) throws IOException {
        TestGateway.write(store, "t", 1, 100);
        gateway = TestGateway.start(store, Query.allTopics().fromOffset(10).toOffset(90), ListenerSettings.loopback());
    }

    @AfterAll
    static void stop() throws IOException {
        gateway.close();
    }

    private static ListOffsetsPartitionResponse ask(int version, String topic, long timestamp, int times)
            throws IOException {
        List<ListOffsetsPartition> partitions =
                Collections.nCopies(times, new ListOffsetsPartition().setTimestamp(timestamp));
        ListOffsetsRequestData request = new ListOffsetsRequestData()
                .setTopics(List.of(new ListOffsetsTopic().setName(topic).setPartitions(partitions)));
        try (WireClient client = WireClient.connect(gateway)) {
            return client.ask(request, version, new ListOffsetsResponseData())
                    .topics()
                    .get(0)
                    .partitions()
                    .get(0);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1, -2, 10, false",
        "1, -1, 90, false",
        "1, 0, 10, true",
        "6, 1700000000042, 42, true",
        "11, 1700000000090, -1, false",
        "7, -3, 89, true",
        "8, -4, 10, false",
        "9, -5, -1, false",
        "11, -6, -1, false"
    })
    void answersWithinTheSelection(int version, long timestamp, long offset, boolean hasTime) throws IOException {
        ListOffsetsPartitionResponse found = ask(version, "t", timestamp, 1);
        assertThat(found.errorCode()).isZero();
        assertThat(found.offset()).isEqualTo(offset);
        assertThat(found.timestamp()).isEqualTo(hasTime ? START + offset : -1);
    }

    @Test
    void refusesWhatABrokerRefuses() throws IOException {
        assertThat(ask(6, "t", -3, 1).errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION.code());
        assertThat(ask(11, "t", -7, 1).errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION.code());
        assertThat(ask(11, "t", -1, 2).errorCode()).isEqualTo(Errors.INVALID_REQUEST.code());
        assertThat(ask(11, "other", -1, 1).errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
    }
}
