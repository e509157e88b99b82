package io.backspool.model;

/** Is told how far long work has come. It is called often, on the thread that does the work, so it must be quick. */
@FunctionalInterface
public interface Progress {
    /** Ignores what it is told. */
    Progress NONE = (done, total) -> {};

    /** Takes the work done and the work in all, in the unit that the caller documents. */
    void update(long done, long total);
}
