package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.internal.config.BucketPath;
import io.backspool.model.Finding;
import io.backspool.model.Verification;
import io.backspool.text.internal.HumanFormat;
import io.backspool.text.internal.json.VerificationJson;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code backspool verify}. */
@Command(
        name = "verify",
        description = "Checks every batch, index and manifest, and changes nothing. Exits with 1 if anything is wrong.",
        footer = {
            "%nExamples:",
            "  backspool verify --store /var/lib/backspool",
            "  backspool verify --store /var/lib/backspool --json | jq '.findings[].message'"
        })
final class VerifyCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private final StoreOptions stores = new StoreOptions();

    @Option(names = "--json", description = "Print a JSON object instead of lines.")
    private boolean json;

    VerifyCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        Verification result;
        try (Archive archive = stores.open(terminal);
                ProgressLine progress = ProgressLine.ofBytes(terminal, "Verifying")) {
            result = archive.verify(progress);
        }
        List<Finding> findings = result.findings();
        if (json) {
            terminal.print(VerificationJson.of(result));
        } else {
            findings.forEach(finding -> terminal.print(finding.message()));
        }
        String checked = "Checked " + HumanFormat.count(result.records(), "record") + " in "
                + HumanFormat.count(result.segments(), "segment") + " (" + HumanFormat.size(result.bytes()) + "): ";
        if (findings.isEmpty()) {
            terminal.say(checked + "all is sound.");
            return ExitCode.DONE;
        }
        boolean lost = findings.stream().anyMatch(finding -> finding.damage().isPresent());
        terminal.say(checked
                + HumanFormat.count(findings.size(), "problem")
                + (lost ? ", and some records cannot be read." : ", but every listed record can be read.")
                + advice(findings));
        return ExitCode.FAILED;
    }

    private String advice(List<Finding> findings) {
        String advice =
                findings.stream().anyMatch(stores::canRepair) ? " `backspool repair` shows what can be done." : "";
        if (findings.stream().anyMatch(finding -> finding.file() instanceof BucketPath)) {
            return advice
                    + " A bucket is not repaired in place: `backspool checkpoint` copies what can be read to a local store.";
        }
        return advice.isEmpty() ? " Backspool only reads a broker's directory, and cannot repair it." : advice;
    }
}
