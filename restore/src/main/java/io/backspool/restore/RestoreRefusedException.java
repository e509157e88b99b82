package io.backspool.restore;

import io.backspool.model.BadInputException;
import java.util.List;

/** A restore was refused, and nothing was sent. */
public final class RestoreRefusedException extends BadInputException {
    private final List<RestoreRefusal> refusals;

    RestoreRefusedException(List<RestoreRefusal> refusals) {
        super("Nothing was sent: " + refusals);
        this.refusals = List.copyOf(refusals);
    }

    /** The reasons that were found. */
    public List<RestoreRefusal> refusals() {
        return refusals;
    }
}
