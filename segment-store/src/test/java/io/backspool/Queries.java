package io.backspool;

import io.backspool.internal.query.Criteria;
import io.backspool.internal.query.ReplayPlanner;
import java.io.IOException;

/** Lets the tests of lower layers state what they want as a query. */
public final class Queries {
    private Queries() {}

    /** What the store sees of a query. */
    public static Criteria criteria(Query query) {
        return query.criteria();
    }

    /** A replay through a planner that a test has set up. */
    public static Replay replay(ReplayPlanner planner, Query query) throws IOException {
        return new Archive(planner).replay(query);
    }
}
