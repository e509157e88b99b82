package io.backspool.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.SmallFiles;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A {@link ReplayPosition} on disk. It is replaced whole, so a crash leaves the old one or the new. */
public final class CursorFile {
    private static final int MAX_BYTES = 64 << 20;

    private final Disk disk;
    private final Path file;
    private final CursorFormat format;
    private String saved = "";

    public CursorFile(Disk disk, Path file, CursorFormat format) {
        this.disk = disk;
        this.file = file;
        this.format = format;
    }

    /** The saved position. A file that is missing or empty stands for the start. */
    public ReplayPosition read(Consumer<String> warnings) throws IOException {
        long size = disk.size(file);
        if (size <= 0) {
            return new ReplayPosition();
        }
        if (disk.isDirectory(file) || size > MAX_BYTES) {
            throw notACursor();
        }
        saved = new String(SmallFiles.read(disk, file, MAX_BYTES), UTF_8);
        try {
            return format.parse(saved, "The cursor " + file, warnings);
        } catch (IllegalArgumentException e) {
            throw notACursor();
        }
    }

    private BadInputException notACursor() {
        return new BadInputException(
                file + " is not a cursor file, or is corrupt. It was left as it is. Name a new file to start again.");
    }

    /** Saves a position durably, unless it is the one that is there. */
    public void write(ReplayPosition position) throws IOException {
        String text = format.format(position);
        if (text.equals(saved)) {
            return;
        }
        Path draft = file.resolveSibling(file.getFileName() + ".backspool-new");
        Path parent = requireNonNull(file.toAbsolutePath().getParent());
        if (!disk.isDirectory(parent)) {
            throw new BadInputException(
                    "The cursor " + file + " cannot be saved: there is no directory " + parent + ".");
        }
        disk.delete(draft);
        SmallFiles.create(disk, draft, UTF_8.encode(text));
        disk.rename(draft, file);
        disk.syncDirectory(parent);
        saved = text;
    }
}
