package io.backspool.internal.config;

import io.backspool.model.BackspoolException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The validated settings of a topic that has a {@code remote.url}.
 *
 * @param objectBytes the size up to which objects are filled and merged
 * @param objectMillis the longest time over which the records of one object were archived
 */
public record UploadSettings(
        BucketAddress bucket,
        long intervalMillis,
        long localRetentionMillis,
        long localRetentionBytes,
        long objectBytes,
        long objectMillis) {
    private static final long OBJECT_BYTES = 64 << 20;
    private static final long OBJECT_MILLIS = Duration.ofDays(7).toMillis();
    /** Retention deletes whole objects, so what it keeps is spread over at least this many. */
    private static final int OBJECTS_PER_RETENTION = 4;
    /** Kafka's value for a local limit that is the general one. */
    private static final long AS_GENERAL = -2;

    /** Reads the settings, and adds to {@code problems} what is wrong. It is null without a usable URL. */
    static @Nullable UploadSettings parse(
            Map<String, String> text, List<String> retentionPolicies, Map<String, String> problems) {
        SettingValues values = new SettingValues(text, problems::putIfAbsent);
        long interval = values.wholeNumber(Setting.REMOTE_UPLOAD_INTERVAL_MS, 1, Long.MAX_VALUE / 4);
        long localMillis = values.wholeNumber(Setting.LOCAL_RETENTION_MS, AS_GENERAL, Long.MAX_VALUE);
        long localBytes = values.wholeNumber(Setting.LOCAL_RETENTION_BYTES, AS_GENERAL, Long.MAX_VALUE);
        String name = Setting.REMOTE_URL.key();
        String url = values.text(Setting.REMOTE_URL);
        if (url.isEmpty()) {
            return null;
        }
        if (retentionPolicies.contains("compact")) {
            problems.put(
                    name,
                    name + " cannot be used with the compact policy, which rewrites records. A bucket keeps a compacted"
                            + " topic's whole history: leave the policy out, or in a connector give these topics an override with an"
                            + " empty remote.url.");
        }
        try {
            return new UploadSettings(
                    BucketAddress.parse(url, text),
                    interval,
                    Math.max(-1, localMillis),
                    Math.max(-1, localBytes),
                    share(values, Setting.RETENTION_BYTES, OBJECT_BYTES),
                    share(values, Setting.RETENTION_MS, OBJECT_MILLIS));
        } catch (BackspoolException e) {
            problems.put(name, name + ": " + e.getMessage());
            return null;
        }
    }

    private static long share(SettingValues values, Setting retention, long most) {
        long limit = values.wholeNumber(retention, -1, Long.MAX_VALUE);
        return limit < 0 ? most : Math.max(1, Math.min(most, limit / OBJECTS_PER_RETENTION));
    }
}
