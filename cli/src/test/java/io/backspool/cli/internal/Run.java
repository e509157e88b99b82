package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of the command line in this process, at a fixed time. */
record Run(int exitCode, String out, String err) {
    static final Instant NOW = Instant.parse("2026-12-25T10:00:00Z");

    static Run of(Object... args) {
        return withInput(new byte[0], args);
    }

    /** Runs the words of a command, with {@code --store} for each store. */
    static Run onStores(String command, Object... stores) {
        return of(Stream.concat(
                        Stream.of(command.split(" ")), Stream.of(stores).flatMap(one -> Stream.of("--store", one)))
                .toArray());
    }

    static Run withInput(byte[] input, Object... args) {
        return at(InstantSource.fixed(NOW), input, args);
    }

    static Run at(InstantSource clock, byte[] input, Object... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exitCode = Backspool.run(
                new Terminal(new ByteArrayInputStream(input), out, err),
                clock,
                Stream.of(args).map(Object::toString).toArray(String[]::new));
        return new Run(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }

    static Run importing(Path store, String lines, Object... options) {
        return withInput(
                lines.getBytes(UTF_8),
                Stream.concat(Stream.of("import", "--store", store, "-"), Stream.of(options))
                        .toArray());
    }

    static Run replay(Path store, Object... options) {
        return of(Stream.concat(Stream.of("replay", "--store", store), Stream.of(options))
                .toArray());
    }

    /** Lets tests write JSON with single quotes. */
    static String json(String... lines) {
        return Stream.of(lines).map(line -> line.replace('\'', '"') + "\n").collect(Collectors.joining());
    }

    /** The command that runs these arguments in a JVM of its own. */
    static List<String> forked(String jvmOption, List<String> arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return Stream.concat(
                        Stream.of(
                                java,
                                "-XX:TieredStopAtLevel=1",
                                jvmOption,
                                "-cp",
                                System.getProperty("java.class.path"),
                                "io.backspool.cli.Main"),
                        arguments.stream())
                .toList();
    }

    Run succeeded() {
        assertThat(exitCode).as(err).isZero();
        return this;
    }

    void refused(String... causes) {
        assertThat(exitCode).as(err).isEqualTo(2);
        assertThat(out).isEmpty();
        assertThat(err).containsOnlyOnce("Error: ").contains(causes).doesNotContain("Exception", "\tat ");
    }

    List<Long> offsets() {
        return Pattern.compile("\"offset\":(\\d+)")
                .matcher(out)
                .results()
                .map(match -> Long.valueOf(match.group(1)))
                .toList();
    }
}
