package io.backspool.cli.internal;

import picocli.CommandLine.Option;

/** Whether a command that changes things acts, or only prints its plan. */
final class ExecuteOptions {
    @Option(names = "--execute", description = "Carry out the plan. Without this, it is only printed.")
    private boolean execute;

    @Option(names = "--dry-run", description = "Only print the plan, even with --execute.")
    private boolean dryRun;

    boolean executes() {
        return execute && !dryRun;
    }
}
