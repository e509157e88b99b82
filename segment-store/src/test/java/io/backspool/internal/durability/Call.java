package io.backspool.internal.durability;

/** A kind of call to the disk. */
enum Call {
    CREATE,
    OPEN,
    MAP,
    STAT,
    LIST,
    READ,
    WRITE,
    TRUNCATE,
    SYNC,
    SYNC_DIRECTORY,
    RENAME,
    LINK,
    DELETE,
    CREATE_DIRECTORY,
    LOCK,
    CLOSE;

    /** Whether a crash after the call can leave anything that a crash before it cannot. */
    boolean changesTheDisk() {
        return switch (this) {
            case OPEN, MAP, STAT, LIST, READ, CLOSE -> false;
            default -> true;
        };
    }
}
