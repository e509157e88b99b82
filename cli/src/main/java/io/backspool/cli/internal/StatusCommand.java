package io.backspool.cli.internal;

import io.backspool.clusterstate.internal.ClientSettings;
import io.backspool.clusterstate.internal.status.Status;
import io.backspool.clusterstate.internal.status.StatusCheck;
import io.backspool.clusterstate.internal.status.StatusFinding.Kind;
import io.backspool.clusterstate.internal.status.StatusRequest;
import io.backspool.model.BadInputException;
import io.backspool.text.internal.time.DurationParser;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code backspool status}. */
@Command(
        name = "status",
        description = "Says whether the archive is current and complete. If not, it exits with 1 and says why.",
        footer = {
            "%nExamples:",
            "  backspool status --store /var/lib/backspool -b localhost:9092",
            "  backspool status --store /var/lib/backspool -b localhost:9092 -t orders --max-lag 1m --json"
        })
final class StatusCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final InstantSource clock;

    @Mixin
    private final StoreOptions stores = new StoreOptions();

    @Mixin
    private final ClusterOptions cluster = new ClusterOptions();

    @Option(
            names = {"-t", "--topic"},
            paramLabel = "TOPIC",
            split = ",",
            description = "A topic that should be archived; repeatable. Default: all but Kafka's and Connect's own.")
    private List<String> topics = new ArrayList<>();

    @Option(names = "--include", paramLabel = "REGEX", description = "The topics whose whole name matches.")
    private @Nullable Pattern include;

    @Option(names = "--exclude", paramLabel = "REGEX", description = "Leave out the topics whose whole name matches.")
    private @Nullable Pattern exclude;

    @Option(
            names = "--max-lag",
            paramLabel = "DURATION",
            description = "How old a record may be that the archive, or a store's bucket, still lacks. Default: 5m.")
    private String maxLag = "5m";

    @Option(
            names = "--max-snapshot-age",
            paramLabel = "DURATION",
            description = "Demand a snapshot this recent. Otherwise a missing or old one is only a warning.")
    private @Nullable String maxSnapshotAge;

    @Option(
            names = "--ignore",
            paramLabel = "KIND",
            split = ",",
            description = "Only warn of this kind of reason, such as gap; repeatable.")
    private List<String> ignored = new ArrayList<>();

    @Option(names = "--json", description = "Print a JSON object instead of text.")
    private boolean json;

    StatusCommand(Terminal terminal, InstantSource clock) {
        this.terminal = terminal;
        this.clock = clock;
    }

    @Override
    public Integer call() throws IOException {
        StatusRequest request = new StatusRequest(
                stores.paths(),
                new StatusRequest.Topics(Set.copyOf(topics), include, exclude),
                duration("--max-lag", maxLag),
                Optional.ofNullable(maxSnapshotAge).map(text -> duration("--max-snapshot-age", text)),
                ignored.stream().map(StatusCommand::kind).collect(Collectors.toSet()));
        Status status = StatusCheck.run(
                request,
                new ClientSettings(
                        cluster.bootstrapServers, cluster.clientConfig(), "--command-config", StatusCheck.PURPOSE),
                clock);
        try {
            if (json) {
                StatusReport.writeJson(status, terminal.out());
            } else {
                StatusReport.lines(status).forEach(terminal::print);
            }
        } catch (StandardOutput.ClosedPipeException e) {
            // The exit code is the answer, whether or not anyone reads on.
        }
        return status.isOk() ? ExitCode.DONE : ExitCode.FAILED;
    }

    private static Duration duration(String option, String text) {
        return text.equals("0") ? Duration.ZERO : DurationParser.parseOption(option, text);
    }

    private static Kind kind(String name) {
        List<Kind> kinds = Stream.of(Kind.values())
                .filter(kind -> kind != Kind.UNREACHABLE)
                .toList();
        return kinds.stream()
                .filter(kind -> StatusReport.name(kind).equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException("--ignore takes "
                        + kinds.stream().map(StatusReport::name).collect(Collectors.joining(", ")) + ", not '" + name
                        + "'."));
    }
}
