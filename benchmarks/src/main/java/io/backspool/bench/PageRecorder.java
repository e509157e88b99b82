package io.backspool.bench;

import io.backspool.spi.Bytes;
import java.util.BitSet;

/** Bytes that note which of their 4 KiB pages are read. */
record PageRecorder(Bytes bytes, BitSet pages) implements Bytes {
    private static final int PAGE_BYTES = 4096;

    @Override
    public long length() {
        return bytes.length();
    }

    @Override
    public byte getByte(long at) {
        return bytes.getByte(touch(at, Byte.BYTES));
    }

    @Override
    public int getInt(long at) {
        return bytes.getInt(touch(at, Integer.BYTES));
    }

    @Override
    public long getLong(long at) {
        return bytes.getLong(touch(at, Long.BYTES));
    }

    @Override
    public void copyTo(long at, byte[] target, int offset, int length) {
        bytes.copyTo(touch(at, length), target, offset, length);
    }

    private long touch(long at, int length) {
        pages.set((int) (at / PAGE_BYTES), (int) ((at + length + PAGE_BYTES - 1) / PAGE_BYTES));
        return at;
    }
}
