package io.backspool;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.LocalPathCheck;
import io.backspool.internal.tools.FileDump;
import io.backspool.model.BadInputException;
import io.backspool.model.DumpEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Shows what one file of a store, or of a broker's log directory, holds. It takes no lock and writes nothing. */
public final class Dump {
    private Dump() {}

    /**
     * Reports the batches of a log, the entries of a built-in index or the contents of a manifest, and goes on past
     * damage. An index is checked against the log beside it.
     *
     * @throws BadInputException if there is no such file, or its name is of no known kind
     */
    public static void read(Path file, Consumer<DumpEntry> entries) throws IOException {
        FileDump.read(Disk.local(), LocalPathCheck.check(file), entries);
    }
}
