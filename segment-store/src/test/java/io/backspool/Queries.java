package io.backspool;

import io.backspool.internal.query.QuerySpec;
import io.backspool.internal.query.ReplayPlanner;
import java.io.IOException;

/** Lets the tests of lower layers state what they want as a query. */
public final class Queries {
    private Queries() {}

    /** What the store sees of a query. */
    public static QuerySpec spec(Query query) {
        return query.spec();
    }

    /** A replay through a planner that a test has set up. */
    public static Replay replay(ReplayPlanner planner, Query query) throws IOException {
        return new Archive(planner).replay(query);
    }
}
