package io.backspool;

import io.backspool.internal.query.Criteria;

/** Lets the tests of lower layers state what they want as a query. */
public final class Queries {
    private Queries() {}

    /** What the store sees of a query. */
    public static Criteria criteria(Query query) {
        return query.criteria();
    }
}
