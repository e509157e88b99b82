package io.backspool.examples.demo;

import io.backspool.model.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** The demo's directories. It deletes only those that this very run created, and never a finished store. */
final class Workspace implements Closeable {
    private final Path store;
    private final Path clusterDir;
    private final Set<Path> disposable = new HashSet<>();

    private Workspace(Path store, boolean created) throws IOException {
        this.store = store;
        clusterDir = Files.createTempDirectory("backspool-demo-");
        disposable.add(clusterDir);
        if (created) {
            disposable.add(store);
        }
    }

    /** Archives into the first of {@code demo-store}, {@code demo-store-2} and so on that does not exist. */
    static Workspace under(Path parent) throws IOException {
        Path store = parent.resolve("demo-store");
        for (int n = 2; !create(store); n++) {
            store = parent.resolve("demo-store-" + n);
        }
        return new Workspace(store, true);
    }

    /** Archives into a directory that is new or empty. */
    static Workspace at(Path store) throws IOException {
        boolean created = create(store);
        if (!created && !isEmptyDirectory(store)) {
            throw new BadInputException(store + " exists, and is not an empty directory. Give --store a new one.");
        }
        return new Workspace(store, created);
    }

    Path store() {
        return store;
    }

    /** Where the broker and the worker keep their data and logs. */
    Path clusterDir() {
        return clusterDir;
    }

    void keepStore() {
        disposable.remove(store);
    }

    void keepClusterDir() {
        disposable.remove(clusterDir);
    }

    @Override
    public void close() throws IOException {
        for (Path dir : disposable) {
            try (Stream<Path> files = Files.walk(dir)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
        disposable.clear();
    }

    /** Whether this call created the directory: two demos that start at once never share one. */
    private static boolean create(Path dir) throws IOException {
        if (Files.exists(dir, LinkOption.NOFOLLOW_LINKS)) {
            return false;
        }
        Path existing = nearestExisting(dir);
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            throw new BadInputException("Cannot create " + dir + ", because " + existing
                    + " is not a writable directory. Give --store another place.");
        }
        Files.createDirectories(dir.getParent());
        try {
            Files.createDirectory(dir);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        }
    }

    private static Path nearestExisting(Path path) {
        Path parent = path.getParent();
        return parent == null || Files.exists(path, LinkOption.NOFOLLOW_LINKS) ? path : nearestExisting(parent);
    }

    private static boolean isEmptyDirectory(Path dir) throws IOException {
        if (!Files.isDirectory(dir)) {
            return false;
        }
        try (Stream<Path> entries = Files.list(dir)) {
            return entries.findAny().isEmpty();
        }
    }
}
