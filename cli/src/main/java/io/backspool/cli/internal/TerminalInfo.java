package io.backspool.cli.internal;

import java.util.stream.Stream;

/**
 * Which of a command's streams a person is watching, and how wide that is.
 *
 * @param showsOutput whether standard output is a terminal
 * @param showsErrors whether standard error is a terminal
 */
public record TerminalInfo(boolean showsOutput, boolean showsErrors, int columns) {
    /** Streams that go to files or pipes. */
    public static final TerminalInfo NONE = new TerminalInfo(false, false, 80);

    /** The screen of this process. Java cannot ask about a single stream, so the launcher does. */
    public static TerminalInfo detect() {
        return new TerminalInfo(
                Boolean.getBoolean("backspool.terminal.out"),
                Boolean.getBoolean("backspool.terminal.err") && !"dumb".equals(System.getenv("TERM")),
                Stream.of(System.getenv("COLUMNS"), System.getProperty("backspool.terminal.columns"))
                        .filter(text -> text != null && text.matches("[1-9]\\d{0,3}"))
                        .findFirst()
                        .map(Integer::valueOf)
                        .orElse(NONE.columns));
    }
}
