package io.backspool.restore;

import io.backspool.model.BadInputException;
import java.util.List;

/** A rollback was refused, and nothing was sent. */
public final class RollbackRefusedException extends BadInputException {
    private final List<RollbackRefusal> refusals;

    private RollbackRefusedException(List<RollbackRefusal> refusals) {
        super("Nothing was sent. " + refusals.get(0).explanation());
        this.refusals = List.copyOf(refusals);
    }

    RollbackRefusedException(RollbackRefusal.Reason reason, String explanation) {
        this(List.of(new RollbackRefusal(reason, explanation)));
    }

    static void throwIfAny(List<RollbackRefusal> refusals) {
        if (!refusals.isEmpty()) {
            throw new RollbackRefusedException(refusals);
        }
    }

    /** The reasons that were found. */
    public List<RollbackRefusal> refusals() {
        return refusals;
    }
}
