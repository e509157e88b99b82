package io.backspool.cli;

import io.backspool.cli.internal.Backspool;
import io.backspool.cli.internal.Terminal;
import io.backspool.cli.internal.TerminalInfo;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.time.InstantSource;

/** Runs the {@code backspool} command on the process's own streams. */
public final class Main {
    private Main() {}

    /** Runs a command line, and exits with its code. */
    public static void main(String[] args) {
        // System.out would hide a failed write, and both it and System.err follow the locale's charset.
        Terminal terminal = new Terminal(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                TerminalInfo.detect());
        System.exit(Backspool.run(terminal, InstantSource.system(), args));
    }
}
