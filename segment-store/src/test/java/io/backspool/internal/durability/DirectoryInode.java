package io.backspool.internal.durability;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A directory's names. Until it is synced, each change to them may be kept or forgotten, whatever its place in line.
 */
final class DirectoryInode implements Inode {
    /** One atomic change: a creation has only a new name, a deletion only an old one, and a rename both. */
    private record Change(
            @Nullable String oldName, @Nullable String newName, Inode inode) {
        void applyTo(Map<String, Inode> names) {
            if (oldName != null) {
                names.remove(oldName);
            }
            if (newName != null) {
                names.put(newName, inode);
            }
        }
    }

    // Staged names are random, so only the order of insertion makes a seed give the same image each time.
    private final Map<String, Inode> cached = new LinkedHashMap<>();
    private final Map<String, Inode> durable = new LinkedHashMap<>();
    private final List<Change> unsynced = new ArrayList<>();

    @Nullable
    Inode get(String name) {
        return cached.get(name);
    }

    List<String> names() {
        return List.copyOf(cached.keySet());
    }

    void change(@Nullable String oldName, @Nullable String newName, Inode inode) {
        Change change = new Change(oldName, newName, inode);
        change.applyTo(cached);
        unsynced.add(change);
    }

    void sync() {
        unsynced.forEach(change -> change.applyTo(durable));
        unsynced.clear();
    }

    @Override
    public Stream<FileInode> files() {
        return cached.values().stream().flatMap(Inode::files);
    }

    @Override
    public DirectoryInode copy(Map<Inode, Inode> copies) {
        UnaryOperator<Inode> twin = inode -> Inode.once(copies, inode, () -> inode.copy(copies));
        DirectoryInode copy = new DirectoryInode();
        durable.forEach((name, inode) -> copy.durable.put(name, twin.apply(inode)));
        copy.cached.putAll(copy.durable);
        unsynced.forEach(change -> copy.change(change.oldName(), change.newName(), twin.apply(change.inode())));
        return copy;
    }

    @Override
    public DirectoryInode afterPowerCut(Random random, Map<Inode, Inode> images) {
        Map<String, Inode> names = new LinkedHashMap<>(durable);
        double kept = random.nextDouble(-0.1, 1.3);
        for (Change change : unsynced) {
            if (random.nextDouble() < kept) {
                change.applyTo(names);
            }
        }
        DirectoryInode image = new DirectoryInode();
        names.forEach((name, inode) ->
                image.change(null, name, Inode.once(images, inode, () -> inode.afterPowerCut(random, images))));
        image.sync();
        return image;
    }
}
