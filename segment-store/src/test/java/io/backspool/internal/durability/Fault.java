package io.backspool.internal.durability;

import java.io.IOException;
import java.util.EnumSet;

/**
 * A way in which calls go wrong. A write that fails has written half, and an fsync that fails has dropped its pages.
 */
enum Fault {
    FULL_DISK,
    IO_ERROR,
    FAILED_FSYNC,
    SHORT_TRANSFER,
    TOO_MANY_OPEN_FILES;

    boolean strikes(Call call) {
        return switch (this) {
            case FULL_DISK -> call.changesTheDisk() && call != Call.DELETE && call != Call.TRUNCATE;
            case IO_ERROR -> true;
            case FAILED_FSYNC -> call == Call.SYNC || call == Call.SYNC_DIRECTORY;
            case SHORT_TRANSFER -> call == Call.READ || call == Call.WRITE;
            case TOO_MANY_OPEN_FILES ->
                EnumSet.of(Call.CREATE, Call.OPEN, Call.MAP, Call.LIST, Call.LOCK, Call.SYNC_DIRECTORY)
                        .contains(call);
        };
    }

    /** Strikes the call with this number among those that it can strike, and if it lasts, all the later ones. */
    Outage at(int number, boolean lasts) {
        return new Outage(this, number, lasts);
    }

    /** One occurrence of a fault. */
    static final class Outage implements SimulatedDisk.Interceptor {
        private final Fault fault;
        private final int first;
        private final boolean lasts;
        private int seen;

        private Outage(Fault fault, int first, boolean lasts) {
            this.fault = fault;
            this.first = first;
            this.lasts = lasts;
        }

        boolean hasBegun() {
            return seen > first;
        }

        @Override
        public boolean allows(Call call) throws IOException {
            if (!fault.strikes(call)) {
                return true;
            }
            int number = seen++;
            if (number < first || (number > first && !lasts)) {
                return true;
            }
            if (fault == SHORT_TRANSFER) {
                return false;
            }
            throw new IOException(fault + " in " + call);
        }

        @Override
        public String toString() {
            return fault + (lasts ? " from call " : " at call ") + first;
        }
    }
}
