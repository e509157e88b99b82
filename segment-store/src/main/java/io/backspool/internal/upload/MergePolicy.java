package io.backspool.internal.upload;

import io.backspool.internal.config.UploadSettings;
import io.backspool.internal.segment.Segment;
import java.util.List;

/**
 * Chooses the small objects that become one, so that their number follows the bytes and not the minutes. A byte is copied
 * once each time that its object grows fourfold.
 */
final class MergePolicy {
    private static final int MIN_OBJECTS = 8;
    private static final int GROWTH = 4;

    private MergePolicy() {}

    /** The newest run of neighbours that is due, or none. */
    static List<Segment> choose(List<Segment> segments, UploadSettings limits) {
        List<Segment> due = List.of();
        for (int start = 0, end; start < segments.size(); start = end) {
            end = endOfRun(segments, start, limits);
            List<Segment> run = segments.subList(start, end);
            // A run that can grow no more is merged whatever its shape.
            List<Segment> chosen = end < segments.size() ? run : evenTail(run);
            due = chosen.size() > 1 ? chosen : due;
        }
        return due;
    }

    private static int endOfRun(List<Segment> segments, int start, UploadSettings limits) {
        Segment first = segments.get(start);
        long bytes = 0;
        int end = start;
        for (; end < segments.size(); end++) {
            Segment segment = segments.get(end);
            bytes += segment.logBytes();
            if (segment.logBytes() >= limits.objectBytes() / 2
                    || bytes > limits.objectBytes()
                    || segment.lastAppendMillis() - first.firstAppendMillis() > limits.objectMillis()
                    || segment.lastOffset() - first.baseOffset() >= Integer.MAX_VALUE) {
                break;
            }
        }
        return Math.max(end, start + 1);
    }

    /** The longest end of a run that has enough objects, none of which is most of it. */
    private static List<Segment> evenTail(List<Segment> run) {
        int start = run.size();
        long bytes = 0;
        long largest = 0;
        for (int i = run.size() - 1; i >= 0; i--) {
            bytes += run.get(i).logBytes();
            largest = Math.max(largest, run.get(i).logBytes());
            if (run.size() - i >= MIN_OBJECTS && largest * GROWTH <= bytes) {
                start = i;
            }
        }
        return run.subList(start, run.size());
    }
}
