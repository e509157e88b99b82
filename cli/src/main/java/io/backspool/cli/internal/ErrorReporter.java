package io.backspool.cli.internal;

import static java.util.Objects.requireNonNull;

import io.backspool.model.BackspoolException;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.ParameterException;

/** Turns whatever ends a command into one message and an exit code. */
final class ErrorReporter {
    private final Terminal terminal;
    private final BooleanSupplier debug;
    private final List<String> args;

    ErrorReporter(Terminal terminal, BooleanSupplier debug, List<String> args) {
        this.terminal = terminal;
        this.debug = debug;
        this.args = args;
    }

    int reportUsage(ParameterException error) {
        terminal.error(UrlSecrets.hide(UsageErrors.explain(error), args));
        terminal.say("See `" + error.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
        return ExitCode.BAD_INPUT;
    }

    int report(Throwable thrown) {
        Throwable error =
                thrown instanceof UncheckedIOException unchecked ? requireNonNull(unchecked.getCause()) : thrown;
        if (error instanceof StandardOutput.ClosedPipeException) {
            return ExitCode.DONE;
        }
        terminal.error(UrlSecrets.hide(describe(error), args));
        if (debug.getAsBoolean()) {
            StringWriter trace = new StringWriter();
            thrown.printStackTrace(new PrintWriter(trace));
            terminal.err().print(UrlSecrets.hide(trace.toString(), args));
            terminal.err().flush();
        }
        return error instanceof BadInputException ? ExitCode.BAD_INPUT : ExitCode.FAILED;
    }

    static String describe(Throwable error) {
        if (error instanceof FileSystemException file && file.getReason() == null) {
            return file.getMessage() + ": " + reason(file) + ".";
        }
        if (error instanceof BackspoolException || error instanceof IOException) {
            return Objects.requireNonNullElse(error.getMessage(), error.toString());
        }
        if (error instanceof OutOfMemoryError) {
            return "Out of memory. Give Java more, for example with JAVA_OPTS=-Xmx2g.";
        }
        return "Unexpected " + error + ". Run again with --debug to see where.";
    }

    /** Some of these exceptions give the path as their message, and the reason only by their class. */
    static String reason(FileSystemException error) {
        if (error.getReason() != null) {
            return error.getReason();
        }
        if (error instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        if (error instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (error instanceof NotDirectoryException) {
            return "not a directory";
        }
        return error instanceof FileAlreadyExistsException
                ? "already exists"
                : error.getClass().getSimpleName();
    }
}
