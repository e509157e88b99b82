package io.backspool.internal.segment;

import java.util.List;

/**
 * The lengths and checksums of a segment's index files, as the manifest stores them. They only grow, so this stays true
 * of their first bytes.
 *
 * @param format the name of the provider that wrote them
 * @param logBytes how much of the log the provider had been shown
 * @param sealed whether the provider had finished
 */
public record IndexMetadata(String format, long logBytes, boolean sealed, List<Part> files) {
    /** No index: the log is scanned. */
    public static final IndexMetadata NONE = new IndexMetadata("", 0, false, List.of());

    /** One file, with the CRC-32C of its first {@code length} bytes. */
    public record Part(String suffix, int length, int checksum) {}

    /** Whether there is no index. */
    public boolean isNone() {
        return format.isEmpty();
    }
}
