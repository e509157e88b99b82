package io.backspool.cli.internal;

import io.backspool.Query;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say when records come, and from where a replay goes on. */
final class PaceAndFollowOptions {
    @Option(names = "--follow", description = "Keep printing new records as they are archived, until interrupted.")
    private boolean follow;

    @Option(
            names = "--speed",
            paramLabel = "FACTOR",
            description = "Keep the records' original pace (1), or a multiple of it (10, 0.5).")
    private @Nullable Double speed;

    @Option(
            names = "--cursor",
            paramLabel = "FILE",
            description = "Go on from where the last run with this file stopped, even if --from is earlier.")
    private @Nullable Path cursor;

    /** Whether records that are archived later may be wanted too. */
    boolean isOpenEnded() {
        return follow || cursor != null;
    }

    Query apply(Query query) {
        Query followed = follow ? query.follow() : query;
        Query paced = speed == null ? followed : followed.speed(speed);
        return cursor == null ? paced : paced.cursor(cursor);
    }
}
