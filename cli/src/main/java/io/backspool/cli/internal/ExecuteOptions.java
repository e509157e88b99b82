package io.backspool.cli.internal;

import io.backspool.text.internal.HumanFormat;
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

    /** The last words of a command that removes records. */
    String removed(long records) {
        String count = HumanFormat.count(records, "record");
        return executes()
                ? "Removed " + count + "."
                : "This would remove " + count + ". Nothing was changed: add --execute to do it.";
    }
}
