package io.backspool.internal.durability;

import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A file or a directory of a {@link SimulatedDisk}. */
sealed interface Inode permits FileInode, DirectoryInode {
    /** What a process kill leaves: the same, cached and durable. The map keeps one copy of an inode with two names. */
    Inode copy(Map<Inode, Inode> copies);

    /** One of the states that a power cut may leave, all of it durable. */
    Inode afterPowerCut(Random random, Map<Inode, Inode> images);

    /** This file, or the files that have a name in or below this directory. */
    Stream<FileInode> files();

    /** The result for an inode, which is made only once. */
    static Inode once(Map<Inode, Inode> made, Inode inode, Supplier<Inode> make) {
        Inode result = made.get(inode);
        if (result == null) {
            result = make.get();
            made.put(inode, result);
        }
        return result;
    }
}
