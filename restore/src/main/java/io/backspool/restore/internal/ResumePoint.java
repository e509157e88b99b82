package io.backspool.restore.internal;

import io.backspool.restore.Refusal;
import io.backspool.restore.Refusal.Kind;
import io.backspool.restore.RestoreRefusedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;

/**
 * How far an append has come in one partition.
 *
 * @param count how many of the partition's selected records are known to be there
 * @param offset the offset after the last of them, from which more may have arrived; empty if the count is final
 */
record ResumePoint(TopicPartition partition, long count, OptionalLong offset) {
    private static final Pattern FORM = Pattern.compile("(.+)-(\\d{1,9})=(\\d{1,18})(?:@(\\d{1,18}))?");

    static Map<TopicPartition, ResumePoint> parse(List<String> items) {
        Map<TopicPartition, ResumePoint> points = new LinkedHashMap<>();
        for (String item : items) {
            Matcher parts = FORM.matcher(item);
            if (!parts.matches()) {
                throw new RestoreRefusedException(
                        List.of(new Refusal(Kind.POINT_MALFORMED, "", Map.of("point", item))));
            }
            TopicPartition partition = new TopicPartition(parts.group(1), Integer.parseInt(parts.group(2)));
            OptionalLong offset =
                    parts.group(4) == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(parts.group(4)));
            if (points.put(partition, new ResumePoint(partition, Long.parseLong(parts.group(3)), offset)) != null) {
                throw new RestoreRefusedException(List.of(new Refusal(
                        Kind.POINT_REPEATED,
                        partition.topic(),
                        Map.of("partition", String.valueOf(partition.partition())))));
            }
        }
        return points;
    }

    @Override
    public String toString() {
        return partition + "=" + count + (offset.isPresent() ? "@" + offset.getAsLong() : "");
    }
}
