package io.backspool.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The top command: it lists the others, and holds the options that all of them take. */
@Command(
        name = "backspool",
        description = "Replays, serves, checks and restores archives of Kafka topics. Reading one needs no broker.",
        footer = {
            "%nExit codes:",
            "  0   Done, even if no record matched.",
            "  1   Failed, or found damage.",
            "  2   Bad usage or bad input. Nothing was written.",
            "%nExamples:",
            "  backspool ls --store /var/lib/backspool",
            "  backspool replay --store /var/lib/backspool -t orders --last 15m",
            "  backspool help replay"
        },
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        versionProvider = Backspool.Version.class)
public final class Backspool {
    @Option(names = "--debug", scope = ScopeType.INHERIT, description = "Print the stack trace of an error.")
    private boolean debug;

    private Backspool() {}

    /** Runs a command line, and returns its exit code. */
    public static int run(Terminal terminal, InstantSource clock, String... args) {
        Backspool top = new Backspool();
        ErrorReporter failures = new ErrorReporter(terminal, () -> top.debug, List.of(args));
        PrintWriter help = new PrintWriter(new OutputStreamWriter(terminal.out(), UTF_8));
        try {
            CommandLine commands = new CommandLine(top);
            subcommands(terminal, clock, commands, args).forEach(commands::addSubcommand);
            return OptionConverters.register(commands)
                    .setOut(help)
                    .setErr(terminal.err())
                    .setParameterExceptionHandler((error, given) -> failures.reportUsage(error))
                    .setExecutionExceptionHandler((error, command, parsed) -> failures.report(error))
                    .execute(args);
        } catch (OutOfMemoryError | LinkageError | ServiceConfigurationError error) {
            return failures.report(error);
        } finally {
            help.flush();
        }
    }

    /** Reading a command's options takes picocli much of the start, so it gets only the one that is run if it can. */
    private static List<?> subcommands(Terminal terminal, InstantSource clock, CommandLine top, String... args) {
        List<Object> all = List.of(
                new ReplayCommand(terminal, clock),
                new ServeCommand(terminal, clock),
                new ConsoleCommand(terminal, clock),
                new RestoreCommand(terminal, clock),
                new ImportCommand(terminal, clock),
                new LsCommand(terminal, clock),
                new GroupsCommand(terminal, clock),
                new StatusCommand(terminal, clock),
                new RollbackCommand(terminal, clock),
                new SnapshotCommand(terminal, clock),
                new TimelineCommand(terminal, clock),
                new VerifyCommand(terminal),
                new RepairCommand(terminal),
                new CleanCommand(terminal),
                new DropCommand(terminal),
                new DumpCommand(terminal),
                new CheckpointCommand(terminal),
                new SyncCommand(terminal),
                new CompletionCommand(terminal, top),
                new CommandLine.HelpCommand());
        for (Object command : all) {
            boolean needsOthers = command instanceof CompletionCommand || command instanceof CommandLine.HelpCommand;
            if (!needsOthers
                    && args.length > 0
                    && command.getClass().getAnnotation(Command.class).name().equals(args[0])) {
                return List.of(command);
            }
        }
        return all;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Backspool.class.getPackage().getImplementationVersion();
            return new String[] {"backspool " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
