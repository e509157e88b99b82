package io.backspool.connect.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.backspool.Archive;
import io.backspool.internal.ingest.IngestStore;
import io.backspool.internal.io.Disk;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.junit.jupiter.api.Test;

class MetricsTest extends TaskFixture {

    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    private static final String PARTITION = "io.backspool:type=partition,connector=archive,topic=orders,partition=0";
    private static final String STORE = "io.backspool:type=store,connector=archive";
    private static final Map<String, String> NAMED = Map.of("name", "archive");

    @Test
    void partitionShowsWhatWasArchived() throws Exception {
        start(NAMED, P0);
        consume(P0, "abc", 10);
        commit(P0, 10);
        now.addAndGet(250);
        try (Archive archive = Archive.open(store)) {
            assertThat(read(PARTITION))
                    .hasSize(12)
                    .containsEntry("uploaded-offset", -1L)
                    .containsEntry("upload-lag-ms", -1L)
                    .containsAllEntriesOf(Map.of(
                            "records-total",
                            10L,
                            "bytes-total",
                            30L,
                            "stored-bytes",
                            archive.partitions().get(0).bytes(),
                            "segments",
                            1L,
                            "last-offset",
                            9L,
                            "last-timestamp",
                            109L,
                            "last-sync-age-ms",
                            250L,
                            "gaps",
                            0L,
                            "generation",
                            0L,
                            "paused",
                            0L));
        }
        assertThat(read(STORE).get("free-bytes")).isPositive();
    }

    @Test
    void sourceThatWasTrimmedPastTheArchiveShowsAsAGap() throws Exception {
        start(NAMED, P0);
        consume(P0, "a", 10);
        task.close(List.of(P0));
        task.open(List.of(P0));
        assertThat(read(PARTITION)).containsEntry("last-offset", 9L).containsEntry("last-timestamp", 109L);
        while (seeks.remove(P0) != null) {
            task.put(records(P0, "a", 50, 60));
        }
        commit(P0, 60);
        assertThat(read(PARTITION)).containsEntry("gaps", 1L).containsEntry("last-offset", 59L);
    }

    @Test
    void tasksOfOneWorkerAddUpAndTheLastToStopWithdrawsTheBeans() throws Exception {
        start(NAMED, P0);
        BackspoolSinkTask second = new BackspoolSinkTask(
                IngestStore.on(Disk.local()), () -> Instant.ofEpochMilli(now.get()), BackspoolSinkTask.CHECK_WINDOW);
        second.initialize(mock(SinkTaskContext.class));
        second.start(Map.of("name", "archive", "store.dir", store.toString()));
        try {
            second.open(List.of(P0));
            assertThat(read(PARTITION)).containsEntry("paused", 1L);
            assertThat(read(STORE)).containsEntry("paused-partitions", 1L).containsEntry("cleaner-errors-total", 0L);

            task.stop();
            now.addAndGet(1_000);
            second.put(List.of());
            assertThat(read(PARTITION)).containsEntry("paused", 0L);
            assertThat(read(STORE)).containsEntry("paused-partitions", 0L);
            second.close(List.of(P0));
            assertThat(published()).containsExactly(new ObjectName(STORE));
        } finally {
            second.stop();
        }
        assertThat(published()).isEmpty();
    }

    @Test
    void connectorNameWithSpecialCharactersIsQuoted() throws Exception {
        start(Map.of("name", "a:b,c=*"), P0);
        assertThat(published())
                .hasSize(2)
                .allMatch(name ->
                        ObjectName.unquote(name.getKeyProperty("connector")).equals("a:b,c=*"));
    }

    private static Set<ObjectName> published() throws JMException {
        return SERVER.queryNames(new ObjectName("io.backspool:*"), null);
    }

    private static Map<String, Long> read(String bean) throws JMException {
        ObjectName name = new ObjectName(bean);
        Map<String, Long> values = new HashMap<>();
        for (MBeanAttributeInfo attribute : SERVER.getMBeanInfo(name).getAttributes()) {
            values.put(attribute.getName(), (Long) SERVER.getAttribute(name, attribute.getName()));
        }
        return values;
    }
}
