package io.backspool.cli.internal;

import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code backspool completion}. */
@Command(
        name = "completion",
        description = "Prints a script that completes commands, options and paths in bash and zsh.",
        footer = {
            "%nExamples:",
            "  source <(backspool completion)",
            "  backspool completion > ~/.local/share/bash-completion/completions/backspool"
        })
final class CompletionCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final CommandLine top;

    CompletionCommand(Terminal terminal, CommandLine top) {
        this.terminal = terminal;
        this.top = top;
    }

    @Override
    public Integer call() {
        terminal.print(AutoComplete.bash(top.getCommandName(), top));
        return ExitCode.DONE;
    }
}
