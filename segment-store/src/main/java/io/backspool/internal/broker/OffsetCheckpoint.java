package io.backspool.internal.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.io.Disk;
import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.log.TopicPartition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a broker's offset checkpoint file, such as {@code recovery-point-offset-checkpoint}.
 *
 * <pre>
 * file  := "0" LF count LF entry*
 * entry := topic SP partition SP offset LF
 * </pre>
 */
record OffsetCheckpoint(Map<String, Long> offsets) {
    private static final int MAX_BYTES = 64 << 20;
    private static final Pattern ENTRY = Pattern.compile("(\\S+) (\\d{1,10}) (-1|\\d{1,18})");

    /** Reads a file. One that is missing or empty lists nothing, and one that is malformed does so with a warning. */
    static OffsetCheckpoint read(Disk disk, Path file, Consumer<String> warnings) throws IOException {
        List<String> lines = new String(SmallFiles.read(disk, file, MAX_BYTES), UTF_8)
                .lines()
                .toList();
        Map<String, Long> offsets = new HashMap<>();
        boolean valid = lines.size() >= 2
                && lines.get(0).equals("0")
                && lines.get(1).equals(Integer.toString(lines.size() - 2));
        for (int i = 2; valid && i < lines.size(); i++) {
            Matcher entry = ENTRY.matcher(lines.get(i));
            valid = entry.matches();
            if (valid) {
                offsets.put(entry.group(1) + "-" + entry.group(2), Math.max(0, Long.parseLong(entry.group(3))));
            }
        }
        if (!valid && !lines.isEmpty()) {
            warnings.accept(file + " is malformed, and is ignored.");
        }
        return new OffsetCheckpoint(valid ? offsets : Map.of());
    }

    /** A partition's offset, if it is listed. */
    OptionalLong of(TopicPartition partition) {
        Long offset = offsets.get(partition.toString());
        return offset == null ? OptionalLong.empty() : OptionalLong.of(offset);
    }

    /** The names of the partitions whose offset is above 0, sorted. */
    List<String> nonZero() {
        return offsets.keySet().stream()
                .filter(name -> offsets.getOrDefault(name, 0L) > 0)
                .sorted()
                .toList();
    }
}
