package io.backspool.internal.query;

/** The key by which an {@link ExternalSorter} orders records: three numbers, compared in turn. */
public record SortKey(long major, long middle, long minor) implements Comparable<SortKey> {
    @Override
    public int compareTo(SortKey other) {
        if (major != other.major) {
            return Long.compare(major, other.major);
        }
        return middle != other.middle ? Long.compare(middle, other.middle) : Long.compare(minor, other.minor);
    }
}
