package io.backspool.cli.internal;

import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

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
    enum Shell {
        BASH,
        ZSH
    }

    private final Terminal terminal;
    private final CommandLine top;

    @Parameters(arity = "0..1", paramLabel = "SHELL", description = "bash (default) or zsh.")
    private Shell shell = Shell.BASH;

    CompletionCommand(Terminal terminal, CommandLine top) {
        this.terminal = terminal;
        this.top = top;
    }

    @Override
    public Integer call() {
        terminal.print(
                switch (shell) {
                    case BASH, ZSH -> AutoComplete.bash(top.getCommandName(), top);
                });
        return ExitCode.DONE;
    }
}
