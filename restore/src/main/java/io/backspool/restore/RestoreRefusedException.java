package io.backspool.restore;

import io.backspool.model.BadInputException;
import java.util.List;

/** A restore was refused, and nothing was sent. */
public final class RestoreRefusedException extends BadInputException {
    private final List<Refusal> refusals;

    RestoreRefusedException(List<Refusal> refusals) {
        super("Nothing was sent: " + refusals);
        this.refusals = List.copyOf(refusals);
    }

    /** The reasons that were found. */
    public List<Refusal> refusals() {
        return refusals;
    }
}
