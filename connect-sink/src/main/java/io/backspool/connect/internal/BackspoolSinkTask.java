package io.backspool.connect.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.clusterstate.internal.CompactedTopics;
import io.backspool.internal.ingest.IngestStore;
import io.backspool.model.BackspoolException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sink task: opens the store, and passes Connect's calls, all from one thread, to {@link AssignedPartitions}. */
public final class BackspoolSinkTask extends SinkTask {
    /** The release, from the jar's manifest. */
    public static final String VERSION =
            Objects.requireNonNullElse(BackspoolSinkTask.class.getPackage().getImplementationVersion(), "unknown");

    private static final Logger LOG = LoggerFactory.getLogger(BackspoolSinkTask.class);

    /** How many offsets a check reads on either side of a mark that is gone. */
    static final int CHECK_WINDOW = 1_000;

    private final IngestStore.Opener stores;
    private final InstantSource clock;
    private final int checkWindow;
    private final Supplier<TopicIdLookups.@Nullable Source> givenIds;
    private @Nullable AssignedPartitions assigned;
    private @Nullable SourceAdmin sourceAdmin;
    private @Nullable RuntimeException commitFailure;

    /** Called by the worker. */
    public BackspoolSinkTask() {
        this(IngestStore.LOCAL, InstantSource.system(), CHECK_WINDOW);
    }

    BackspoolSinkTask(IngestStore.Opener stores, InstantSource clock, int checkWindow) {
        this(stores, clock, checkWindow, () -> null);
    }

    /** A task for tests. If it is given topic IDs, it has them without {@code source.admin}. */
    BackspoolSinkTask(
            IngestStore.Opener stores,
            InstantSource clock,
            int checkWindow,
            Supplier<TopicIdLookups.@Nullable Source> givenIds) {
        this.givenIds = givenIds;
        this.checkWindow = checkWindow;
        this.stores = stores;
        this.clock = clock;
    }

    @Override
    public String version() {
        return VERSION;
    }

    @Override
    public void start(Map<String, String> settings) {
        RiskySettings.warnings(settings).forEach(LOG::warn);
        try {
            SinkConfig config = SinkConfig.parse(settings, checkWindow);
            IngestStore store = stores.open(clock, config.storeDir(), config.storeConfig());
            SourceAdminConfig admin = config.sourceAdmin();
            if (admin == null) {
                assigned = new AssignedPartitions(store, config, context, clock, givenIds.get());
            } else {
                TopicIdFetcher ids = new TopicIdFetcher(admin, clock);
                assigned = new AssignedPartitions(store, config, context, clock, ids);
                sourceAdmin = new SourceAdmin(admin, config.storeDir(), ids, assigned::appendedOffsets, clock);
            }
            store.startUploads();
            // A compacted topic has the oldest records of all, so none may go before its first snapshot.
            Predicate<String> awaited = admin == null ? topic -> false : admin.subscription();
            store.startBudget(() -> {
                CompactedTopics known = CompactedTopics.in(config.storeDir());
                return new IngestStore.Compaction(
                        known::isCompacted, topic -> known.lacksSettings(topic, awaited.test(topic)));
            });
        } catch (BackspoolException e) {
            throw new ConnectException(e.getMessage(), e);
        } catch (IOException e) {
            throw new ConnectException("Cannot open the store at " + settings.get(SinkConfig.STORE_DIR) + ": " + e, e);
        }
        context.timeout(AssignedPartitions.TICK_MILLIS);
    }

    @Override
    public void open(Collection<TopicPartition> partitions) {
        requireNonNull(assigned).add(partitions);
    }

    @Override
    public void put(Collection<SinkRecord> records) {
        if (commitFailure != null) {
            throw new ConnectException("The store could not be synced: " + commitFailure.getMessage(), commitFailure);
        }
        // This bounds the next poll only, and the runtime calls put after every poll.
        context.timeout(AssignedPartitions.TICK_MILLIS);
        requireNonNull(assigned).put(records);
    }

    /** Never throws: the runtime would carry on, and move the consumer without telling the task. */
    @Override
    public Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> delivered) {
        if (assigned != null && commitFailure == null) {
            try {
                return assigned.commit(delivered);
            } catch (RuntimeException e) {
                commitFailure = e;
            }
        }
        return Map.of();
    }

    @Override
    public void close(Collection<TopicPartition> partitions) {
        if (assigned != null) {
            assigned.remove(partitions);
        }
    }

    @Override
    public void stop() {
        if (assigned != null) {
            assigned.close();
            assigned = null;
        }
        if (sourceAdmin != null) {
            sourceAdmin.close();
            sourceAdmin = null;
        }
    }
}
