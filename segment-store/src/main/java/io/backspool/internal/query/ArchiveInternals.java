package io.backspool.internal.query;

import java.util.function.Function;

/** Lets the store's other internal packages see inside an {@code Archive} and a {@code Query}, which lie above it. */
public final class ArchiveInternals {
    private static Function<Object, ReplayPlanner> planners = archive -> {
        throw new IllegalArgumentException("Not an archive: " + archive);
    };
    private static Function<Object, QuerySpec> specs = query -> {
        throw new IllegalStateException("No archive has been opened.");
    };

    private ArchiveInternals() {}

    /** Called once, as the class {@code Archive} is initialised, and so before any archive exists. */
    public static void register(Function<Object, ReplayPlanner> ofArchive, Function<Object, QuerySpec> ofQuery) {
        planners = ofArchive;
        specs = ofQuery;
    }

    /** The planner of an {@code Archive}. */
    public static ReplayPlanner planner(Object archive) {
        return planners.apply(archive);
    }

    /** The fields of a {@code Query}, for a caller that has an archive. */
    public static QuerySpec spec(Object query) {
        return specs.apply(query);
    }
}
