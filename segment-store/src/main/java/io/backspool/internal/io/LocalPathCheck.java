package io.backspool.internal.io;

import io.backspool.model.BadInputException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rejects a URL that a user gives as a path. Java takes {@code s3://bucket} for a directory and its child. */
public final class LocalPathCheck {
    /** A path keeps one of a URL's two slashes. A single letter is a drive, and {@code host:/dir} is caught too. */
    private static final Pattern URL = Pattern.compile("\\s*([^/\\\\]{2,}):(?:/.*)?", Pattern.DOTALL);

    private LocalPathCheck() {}

    /**
     * The path that a user has written.
     *
     * @throws BadInputException if it is a URL
     */
    public static Path parse(String text) {
        refuseUrl(text);
        return Path.of(text);
    }

    /**
     * Returns its argument, which must not have been made absolute yet.
     *
     * @throws BadInputException if the path was made from a URL
     */
    public static Path check(Path path) {
        refuseUrl(path.toString());
        return path;
    }

    private static void refuseUrl(String text) {
        Matcher url = URL.matcher(text);
        if (url.matches()) {
            String advice = url.group(1).equalsIgnoreCase("file")
                    ? "Give a local store's path without 'file:'. A bucket's directory is no store, and only `backspool sync` changes it."
                    : "Only a store that is read can be a bucket: give a local path, and upload a store with `backspool sync`.";
            throw new BadInputException("'" + text + "' is a URL or a remote location, not a path. " + advice
                    + " If a local name really ends in a colon, put ./ before it.");
        }
    }
}
