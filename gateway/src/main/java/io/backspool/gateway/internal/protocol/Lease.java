package io.backspool.gateway.internal.protocol;

/** Shared memory that the body of a response holds, and that its connection gives back once it is sent or dropped. */
public interface Lease {
    /** Whether other requests are short of this memory, so that a client which does not read should lose it. */
    boolean isWanted();

    /** Gives the memory back. It is called once. */
    void release();
}
