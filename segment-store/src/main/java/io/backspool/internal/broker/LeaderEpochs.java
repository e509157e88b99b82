package io.backspool.internal.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.backspool.internal.io.SmallFiles;
import io.backspool.internal.segment.LogDirectory;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A partition's {@code leader-epoch-checkpoint}. A broker moves its first entry along with the log's start, also where
 * that lies in tiered storage.
 *
 * <pre>
 * file := "0" LF count LF (epoch SP firstOffset LF)*
 * </pre>
 */
final class LeaderEpochs {
    private static final int MAX_BYTES = 16 << 20;
    private static final Pattern FIRST = Pattern.compile("0\\R\\d+\\R\\d+ (\\d{1,18})\\R");

    private LeaderEpochs() {}

    /** The first epoch's first offset, if the file is there and lists one. */
    static OptionalLong firstOffset(LogDirectory directory) throws IOException {
        byte[] file = SmallFiles.read(directory.disk(), directory.path().resolve("leader-epoch-checkpoint"), MAX_BYTES);
        Matcher first = FIRST.matcher(new String(file, UTF_8));
        return first.lookingAt() ? OptionalLong.of(Long.parseLong(first.group(1))) : OptionalLong.empty();
    }
}
