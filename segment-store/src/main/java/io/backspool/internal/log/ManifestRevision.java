package io.backspool.internal.log;

import io.backspool.internal.io.Disk;
import io.backspool.internal.segment.GenerationDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Counts a directory's manifests, so that an older one that is put back from a copy is recognised. Each manifest holds
 * its number, and an empty file is named after the highest. That file is renamed only once the manifest is durable, so
 * after a crash it may lag but never leads.
 */
public final class ManifestRevision {
    /** The memo that holds a manifest's number. No policy has this name, and every release keeps unknown memos. */
    private static final String MEMO = "#revision";

    private static final String PREFIX = "revision.";
    private static final Pattern NUMBER = Pattern.compile("[1-9]\\d{0,17}");

    private final GenerationDirectory directory;

    /** The numbers that may have a file. An attempt that fails may have taken effect. */
    private final Set<Long> marked = new HashSet<>();

    private boolean current = true;
    private long number;

    /** Goes on counting from the manifest and the file names that an earlier writer left. */
    ManifestRevision(GenerationDirectory directory, ManifestState state, List<String> names) {
        this.directory = directory;
        marked.addAll(marks(names));
        number = Math.max(of(state), highest(names));
    }

    /** The number of the manifest that this state was read from, or 0 if it has none. */
    static long of(ManifestState state) {
        return parse(state.memos().getOrDefault(MEMO, "")).orElse(0);
    }

    /** The highest number that a directory's names show, or 0. */
    static long highest(List<String> names) {
        return marks(names).stream().max(Long::compare).orElse(0L);
    }

    private static List<Long> marks(List<String> names) {
        return names.stream()
                .filter(name -> name.startsWith(PREFIX))
                .flatMapToLong(name -> parse(name.substring(PREFIX.length())).stream())
                .boxed()
                .toList();
    }

    private static OptionalLong parse(String text) {
        return NUMBER.matcher(text).matches() ? OptionalLong.of(Long.parseLong(text)) : OptionalLong.empty();
    }

    /** This state with the next number. */
    ManifestState next(ManifestState state) {
        number++;
        current = false;
        return state.withMemo(MEMO, Long.toString(number));
    }

    /** Names the file after the last number, whose manifest is durable. */
    void mark() throws IOException {
        if (current) {
            return;
        }
        Disk disk = directory.disk();
        Path latest = file(number);
        marked.add(number);
        for (long earlier : marked) {
            if (earlier != number && disk.size(file(earlier)) != Disk.ABSENT) {
                disk.rename(file(earlier), latest);
            }
        }
        if (disk.size(latest) == Disk.ABSENT) {
            disk.create(latest).close();
        }
        marked.retainAll(Set.of(number));
        current = true;
    }

    private Path file(long revision) {
        return directory.path().resolve(PREFIX + revision);
    }

    /** The state for the first manifest of a copy that has no original. Without a number it would pass for the first release's. */
    public static ManifestState first(ManifestState state) {
        return state.withMemo(MEMO, "1");
    }
}
