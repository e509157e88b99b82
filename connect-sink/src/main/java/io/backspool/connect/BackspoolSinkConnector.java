package io.backspool.connect;

import io.backspool.connect.internal.BackspoolSinkTask;
import io.backspool.connect.internal.ConnectorValidator;
import io.backspool.connect.internal.SinkConfig;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkConnector;

/**
 * Archives topics, byte for byte, into a Backspool store on the worker's disk.
 *
 * <p>By default the store, not the consumer group, knows where each partition stands. An offset is committed only after
 * its record has been fsynced.
 */
public final class BackspoolSinkConnector extends SinkConnector {
    private Map<String, String> settings = Map.of();

    /** Called by the worker. */
    public BackspoolSinkConnector() {}

    @Override
    public String version() {
        return BackspoolSinkTask.VERSION;
    }

    @Override
    public ConfigDef config() {
        return SinkConfig.definition();
    }

    /** Checks every setting, and that the worker will deliver exact bytes. It writes nothing. */
    @Override
    public Config validate(Map<String, String> settings) {
        return new ConnectorValidator(settings).validate();
    }

    @Override
    public void start(Map<String, String> settings) {
        this.settings = new HashMap<>(settings);
    }

    @Override
    public Class<? extends Task> taskClass() {
        return BackspoolSinkTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return Collections.nCopies(maxTasks, settings);
    }

    /**
     * Lets the worker change the group's offsets if tasks start from them.
     *
     * @throws ConnectException if the change would have no effect
     */
    @Override
    public boolean alterOffsets(Map<String, String> settings, Map<TopicPartition, Long> offsets) {
        if (!offsets.isEmpty() && !SinkConfig.resumesFromGroup(settings)) {
            throw new ConnectException("With resume.from=store each partition resumes after the last record in the"
                    + " store, so changing the consumer group's offsets would have no effect. To archive a topic again,"
                    + " set store.dir to an empty directory. To start at offsets of your choice, set resume.from=group."
                    + " To skip a record with an invalid timestamp, set consumer.override.interceptor.classes="
                    + SkipInvalidTimestamps.class.getName() + ".");
        }
        return true;
    }

    @Override
    public void stop() {}
}
