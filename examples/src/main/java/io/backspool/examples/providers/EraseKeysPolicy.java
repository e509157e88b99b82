package io.backspool.examples.providers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.spi.Bytes;
import io.backspool.spi.RecordView;
import io.backspool.spi.RetentionPolicy;
import io.backspool.spi.SegmentInfo;
import io.backspool.spi.Settings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The {@code erase} policy: removes every record whose key is in {@code erase.keys}, a comma-separated list of UTF-8
 * keys. It rewrites only the segments that hold one.
 *
 * <p>Its memo is a digest of the list and the offset below which those keys are gone, so a pass reads only what is
 * new, until the list changes.
 */
public final class EraseKeysPolicy implements RetentionPolicy {
    private static final String KEYS = "erase.keys";

    private Set<ByteBuffer> keys = Set.of();
    private String memoPrefix = "";

    @Override
    public String name() {
        return "erase";
    }

    @Override
    public Set<String> settingNames() {
        return Set.of(KEYS);
    }

    @Override
    public void configure(Settings settings) {
        List<String> listed = Arrays.stream(settings.get(KEYS).orElse("").split(","))
                .map(String::strip)
                .filter(key -> !key.isEmpty())
                .sorted()
                .toList();
        if (listed.isEmpty()) {
            throw new IllegalArgumentException(KEYS + " must list the keys to erase, with commas between them");
        }
        keys = listed.stream().map(key -> ByteBuffer.wrap(key.getBytes(UTF_8))).collect(Collectors.toSet());
        memoPrefix = digest(String.join(",", listed)) + " ";
    }

    @Override
    public void plan(Partition partition, Plan plan) throws IOException {
        long from = partition
                .memo()
                .filter(memo -> memo.startsWith(memoPrefix))
                .map(memo -> Long.parseLong(memo.substring(memoPrefix.length())))
                .orElse(0L);
        Search search = new Search(partition.sealed(), from);
        partition.scan(from, search);
        if (!search.found.isEmpty()) {
            plan.rewrite(List.copyOf(search.found), record -> !isListed(record));
        }
        if (search.foundInActive) {
            plan.sealActive();
        }
        if (search.next > from) {
            plan.remember(memoPrefix + search.next);
        }
    }

    private boolean isListed(RecordView record) {
        Bytes key = record.key();
        return key != null && keys.contains(ByteBuffer.wrap(key.toArray()));
    }

    private static String digest(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    /** Collects the sealed segments that hold a listed key, and stops at one in the active segment. */
    private final class Search implements RecordFilter {
        private final NavigableMap<Long, SegmentInfo> byLastOffset = new TreeMap<>();
        private final Set<SegmentInfo> found = new LinkedHashSet<>();
        private boolean foundInActive;
        private long next;

        Search(List<SegmentInfo> sealed, long from) {
            sealed.forEach(segment -> byLastOffset.put(segment.lastOffset(), segment));
            next = from;
        }

        @Override
        public boolean test(RecordView record) {
            if (isListed(record)) {
                Map.Entry<Long, SegmentInfo> holder = byLastOffset.ceilingEntry(record.offset());
                if (holder == null) {
                    foundInActive = true;
                    return false;
                }
                found.add(holder.getValue());
            }
            next = record.offset() + 1;
            return true;
        }
    }
}
