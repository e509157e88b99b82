package io.backspool.internal.durability;

import static io.backspool.internal.durability.Action.APPEND;
import static io.backspool.internal.durability.Action.APPEND_ONE;
import static io.backspool.internal.durability.Action.CLEAN;
import static io.backspool.internal.durability.Action.JUMP;
import static io.backspool.internal.durability.Action.MEND;
import static io.backspool.internal.durability.Action.NEW_GENERATION;
import static io.backspool.internal.durability.Action.NOTE;
import static io.backspool.internal.durability.Action.RESTART;
import static io.backspool.internal.durability.Action.ROLL;
import static io.backspool.internal.durability.Action.SYNC;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Sequences of actions. The seed of a run chooses their records, and the settings. */
enum Workload {
    FIRST_START(List.of(APPEND, SYNC)),
    UNSYNCED_ROLLS(List.of(APPEND_ONE, SYNC, APPEND_ONE, ROLL, APPEND_ONE, ROLL, APPEND_ONE, SYNC)),
    COMPACTION(List.of(APPEND, APPEND, ROLL, APPEND, ROLL, APPEND, CLEAN, CLEAN, NOTE, CLEAN)),
    EVERYTHING(List.of(
            APPEND,
            SYNC,
            APPEND,
            ROLL,
            APPEND,
            CLEAN,
            RESTART,
            JUMP,
            MEND,
            NOTE,
            NEW_GENERATION,
            APPEND,
            CLEAN,
            CLEAN)),
    /** Actions in an order that the seed chooses. */
    SHUFFLED(List.of(
            APPEND,
            APPEND,
            APPEND,
            APPEND,
            APPEND,
            APPEND,
            APPEND,
            APPEND,
            APPEND_ONE,
            JUMP,
            SYNC,
            SYNC,
            SYNC,
            ROLL,
            ROLL,
            NOTE,
            CLEAN,
            CLEAN,
            CLEAN,
            CLEAN,
            MEND,
            NEW_GENERATION,
            RESTART));

    @SuppressWarnings("ImmutableEnumChecker") // The lists come from List.of.
    private final List<Action> actions;

    Workload(List<Action> actions) {
        this.actions = actions;
    }

    List<Action> actions(long seed) {
        List<Action> chosen = new ArrayList<>(actions);
        if (this == SHUFFLED) {
            Collections.shuffle(chosen, new Random(seed));
        }
        return chosen;
    }
}
