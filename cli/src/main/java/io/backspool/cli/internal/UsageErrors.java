package io.backspool.cli.internal;

import io.backspool.internal.config.NameSuggestions;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Says what is wrong with a command line. */
final class UsageErrors {
    private UsageErrors() {}

    /** A word that was not understood comes first, since a mistyped {@code --store} is also a missing one. */
    static String explain(ParameterException error) {
        CommandLine command = error.getCommandLine();
        CommandSpec spec = command.getCommandSpec();
        Set<String> commands = command.getSubcommands().keySet();
        List<String> unmatched = command.getUnmatchedArguments();
        for (String word : unmatched) {
            if (word.matches("-+\\p{L}.*")) {
                List<String> options = spec.options().stream()
                        .map(OptionSpec::longestName)
                        .sorted()
                        .toList();
                return unknown("option", word.replaceFirst("=.*", ""), options);
            }
            if (!commands.isEmpty()) {
                return unknown("command", word, commands);
            }
        }
        if (!commands.isEmpty()) {
            return error.getMessage() + "\nCommands: " + String.join(", ", commands) + ".";
        }
        if (error instanceof CommandLine.UnmatchedArgumentException && !unmatched.isEmpty()) {
            return "Unexpected argument '" + unmatched.get(0) + "'. Put quotes around a value that has spaces.";
        }
        return String.valueOf(error.getMessage());
    }

    private static String unknown(String kind, String name, Collection<String> known) {
        return "There is no " + kind + " '" + name + "'. " + NameSuggestions.suggestion(name, known) + "Known " + kind
                + "s: " + String.join(", ", known) + ".";
    }
}
