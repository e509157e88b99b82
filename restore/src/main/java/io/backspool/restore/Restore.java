package io.backspool.restore;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.restore.internal.TargetCluster;
import java.io.IOException;
import java.util.function.Consumer;

/** A connection to the cluster that a request names, for one thread. Close its plans before it. */
public interface Restore extends AutoCloseable {
    /**
     * Reaches the cluster, or fails within seconds.
     *
     * @param warnings is told of outages that the restore goes on from
     */
    static Restore connect(RestoreRequest request, Consumer<String> warnings) throws IOException {
        return TargetCluster.connect(request, warnings);
    }

    /** The cluster's ID, address and size, for people to read. */
    String cluster();

    /**
     * Reads the selection once, and checks it against the cluster. It changes nothing.
     *
     * @param progress is run for each record
     * @throws RestoreRefusedException if the restore would do harm, or fail
     */
    RestorePlan plan(Archive archive, Query query, Runnable progress) throws IOException;

    @Override
    void close();
}
