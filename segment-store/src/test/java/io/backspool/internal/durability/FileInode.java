package io.backspool.internal.durability;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** A file's bytes in the page cache and on the medium. No array changes once it is stored, so copies share them. */
final class FileInode implements Inode {
    /** Far smaller than a real sector, so that small batches and manifest entries tear too. */
    static final int SECTOR_BYTES = 64;

    private byte[] cached;
    private byte[] durable;
    private final BitSet dirty = new BitSet();
    /** Each state since the last fsync. Writeback may have caught any sector in any of them. */
    private final List<byte[]> states = new ArrayList<>();

    /** Sectors that failed to be written, and count as clean. */
    private final BitSet lost = new BitSet();

    FileInode(byte[] contents) {
        cached = contents;
        durable = contents;
    }

    byte[] bytes() {
        return cached;
    }

    void write(ByteBuffer source, int position, int count) {
        byte[] next = Arrays.copyOf(cached, Math.max(cached.length, position + count));
        source.get(next, position, count);
        dirty.set(position / SECTOR_BYTES, (position + count + SECTOR_BYTES - 1) / SECTOR_BYTES);
        become(next);
    }

    void truncate(int length) {
        become(Arrays.copyOf(cached, Math.min(length, cached.length)));
    }

    private void become(byte[] next) {
        cached = next;
        states.add(next);
    }

    /** Writes the length and the dirty sectors, and no others. */
    void sync() {
        byte[] next = Arrays.copyOf(durable, cached.length);
        dirty.stream().forEach(sector -> copySector(cached, next, sector));
        durable = next;
        lost.andNot(dirty);
        dirty.clear();
        states.clear();
    }

    /** As Linux does: the pages stay readable and count as clean, so a later fsync passes them over. */
    void failWriteBack() {
        lost.or(dirty);
        dirty.clear();
    }

    boolean isDirty() {
        return !dirty.isEmpty();
    }

    /** Forgets the clean pages, so that reads show what the medium has. Returns whether that differs. */
    boolean dropCleanPages() {
        lost.andNot(dirty);
        if (lost.isEmpty()) {
            return false;
        }
        byte[] medium = Arrays.copyOf(durable, cached.length);
        byte[] next = cached.clone();
        lost.stream().forEach(sector -> copySector(medium, next, sector));
        lost.clear();
        cached = next;
        return true;
    }

    @Override
    public Stream<FileInode> files() {
        return Stream.of(this);
    }

    @Override
    public Inode copy(Map<Inode, Inode> copies) {
        FileInode copy = new FileInode(durable);
        copy.cached = cached;
        copy.dirty.or(dirty);
        copy.lost.or(lost);
        copy.states.addAll(states);
        return copy;
    }

    @Override
    public Inode afterPowerCut(Random random, Map<Inode, Inode> images) {
        int luck = states.isEmpty() ? 0 : random.nextInt(5);
        if (luck < 2) {
            return new FileInode(luck == 0 ? durable : cached);
        }
        int length = anyState(random).length;
        if (length > durable.length && random.nextInt(3) == 0) {
            length = random.nextInt(durable.length, length);
        }
        byte[] image = new byte[length];
        if (random.nextBoolean()) {
            random.nextBytes(image);
        }
        System.arraycopy(durable, 0, image, 0, Math.min(length, durable.length));
        double lost = random.nextDouble() * random.nextDouble();
        for (int sector = 0; sector * SECTOR_BYTES < length; sector++) {
            if (random.nextDouble() >= lost) {
                copySector(random.nextDouble() < lost ? anyState(random) : cached, image, sector, dirty);
            }
        }
        return new FileInode(image);
    }

    private byte[] anyState(Random random) {
        return random.nextBoolean() ? cached : states.get(random.nextInt(states.size()));
    }

    private static void copySector(byte[] from, byte[] to, int sector, BitSet among) {
        if (among.get(sector)) {
            copySector(from, to, sector);
        }
    }

    private static void copySector(byte[] from, byte[] to, int sector) {
        int start = sector * SECTOR_BYTES;
        int end = Math.min(start + SECTOR_BYTES, Math.min(from.length, to.length));
        if (start < end) {
            System.arraycopy(from, start, to, start, end - start);
        }
    }
}
