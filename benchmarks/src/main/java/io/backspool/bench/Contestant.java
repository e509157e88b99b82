package io.backspool.bench;

import java.io.Closeable;
import java.io.IOException;

/** A log under test. */
interface Contestant extends Closeable {
    /** Appends all records, hands them to the operating system, and returns the next offset. */
    long append(Workload workload) throws IOException;

    /** Makes them durable. */
    void sync() throws IOException;

    /** The size of the logs and their indexes, without space that is only reserved. */
    long bytes() throws IOException;

    /** The offset of the first record at or after a time. */
    long seek(long time) throws IOException;

    /** Reads exactly the records of {@code [from, to)}, with checksums, and returns their {@link Workload#digest}. */
    long read(long from, long to) throws IOException;

    /** Reads as {@link #read} does, and shows each whole record to an audit. It is not timed. */
    void show(long from, long to, Audit audit) throws IOException;

    /** Throws unless a read gives exactly the workload's records of {@code [from, to)}. */
    default void audit(Workload workload, long from, long to) throws IOException {
        Audit audit = new Audit(workload, workload.window(from, to));
        show(from, to, audit);
        audit.end();
    }
}
