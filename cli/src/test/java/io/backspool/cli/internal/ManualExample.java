package io.backspool.cli.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A {@code backspool} command that a page of the manual shows in a code block, without the rest of its pipeline.
 *
 * @param piped whether another command feeds it
 * @param shownOutput what the page shows under it, if the block is a console session
 */
record ManualExample(List<String> args, boolean piped, String shownOutput) {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```(sh|bash|console)\\R(.*?)^ *```");
    private static final Pattern WORD = Pattern.compile("#.*|[|&;]+|(?:'[^']*'|\"[^\"]*\"|[^\\s|&;'\"])+");
    private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"");
    private static final Pattern OPTIONAL = Pattern.compile("\\[(--[^]]*)]");

    static List<ManualExample> on(Path page) throws IOException {
        List<ManualExample> examples = new ArrayList<>();
        Matcher block = BLOCK.matcher(Files.readString(page));
        while (block.find()) {
            String text = block.group(2).replaceAll("\\\\\\R", " ");
            for (String step : text.split(block.group(1).equals("console") ? "(?m)^ *\\$ " : "\\R")) {
                String line = step.lines().findFirst().orElse("");
                // A line with [--options] is run with them and without.
                Stream.of("", "$1")
                        .map(OPTIONAL.matcher(line)::replaceAll)
                        .distinct()
                        .forEach(variant -> examples.addAll(in(variant, step.substring(line.length()))));
            }
        }
        return examples;
    }

    private static List<ManualExample> in(String line, String shownOutput) {
        List<ManualExample> examples = new ArrayList<>();
        List<String> words = new ArrayList<>();
        boolean piped = false;
        Matcher word = WORD.matcher(line + "\n;");
        while (word.find()) {
            if (word.group().matches("(#|[|&;]|\\d?[<>]).*")) {
                if (!words.isEmpty() && words.get(0).matches("(bin/)?backspool")) {
                    examples.add(new ManualExample(List.copyOf(words.subList(1, words.size())), piped, shownOutput));
                }
                words.clear();
                piped = word.group().equals("|");
            } else if (!words.isEmpty() || !word.group().matches("[A-Z_]+=.*")) {
                words.add(QUOTED.matcher(word.group()).replaceAll("$1$2"));
            }
        }
        return examples;
    }

    boolean has(String... options) {
        return Stream.of(options).anyMatch(args::contains);
    }

    List<String> valuesOf(String... options) {
        return IntStream.range(1, args.size())
                .filter(i -> List.of(options).contains(args.get(i - 1)))
                .mapToObj(args::get)
                .toList();
    }

    @Override
    public String toString() {
        return "backspool " + String.join(" ", args);
    }
}
