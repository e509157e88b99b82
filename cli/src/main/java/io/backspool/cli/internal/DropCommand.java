package io.backspool.cli.internal;

import io.backspool.Archive;
import io.backspool.Drop;
import io.backspool.model.BadInputException;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.HumanFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.ToIntFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code backspool drop}. */
@Command(
        name = "drop",
        description = "Removes partitions from a store for good. Without --execute, it only prints its plan.",
        footer = {
            "%nExamples:",
            "  backspool drop --store archive --topic clicks",
            "  backspool drop --store archive --topic orders --partition 3 --generation 0 --execute"
        })
final class DropCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Option(names = "--store", paramLabel = "DIR", required = true, description = "A store; repeatable.")
    private List<Path> stores = new ArrayList<>();

    @Mixin
    private final TopicOptions topics = new TopicOptions();

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "N",
            split = ",",
            description = "Only this partition of each topic; repeatable.")
    private List<Integer> partitions = new ArrayList<>();

    @Option(names = "--generation", paramLabel = "N", split = ",", description = "Only this generation; repeatable.")
    private List<Integer> generations = new ArrayList<>();

    @Mixin
    private final ExecuteOptions mode = new ExecuteOptions();

    DropCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        Set<String> chosen;
        try (Archive archive = Archive.open(stores, warning -> {})) {
            chosen = topics.choose(archive);
        }
        List<Drop> drops = new ArrayList<>();
        for (Path store : stores.stream().distinct().toList()) {
            drops.add(Drop.plan(store, row -> chosen.contains(row.topic()) && isNamed(row)));
        }
        List<PartitionSummary> all =
                drops.stream().flatMap(drop -> drop.partitions().stream()).toList();
        refuseUnmatched("partition", partitions, all, PartitionSummary::partition);
        refuseUnmatched("generation", generations, all, PartitionSummary::generation);
        for (Drop drop : drops) {
            if (mode.executes()) {
                drop.execute();
            }
            drop.partitions().forEach(this::print);
        }
        terminal.say(
                mode.removed(all.stream().mapToLong(PartitionSummary::records).sum()));
        return ExitCode.DONE;
    }

    private boolean isNamed(PartitionSummary row) {
        return (partitions.isEmpty() || partitions.contains(row.partition()))
                && (generations.isEmpty() || generations.contains(row.generation()));
    }

    private static void refuseUnmatched(
            String what, List<Integer> named, List<PartitionSummary> found, ToIntFunction<PartitionSummary> number) {
        for (int wanted : named) {
            if (found.stream().noneMatch(row -> number.applyAsInt(row) == wanted)) {
                throw new BadInputException(
                        "The selection has no " + what + " " + wanted + ". `backspool ls` lists what there is.");
            }
        }
    }

    private void print(PartitionSummary row) {
        String held = row.damage().isEmpty()
                ? HumanFormat.count(row.records(), "record") + " (" + HumanFormat.size(row.bytes()) + ")"
                : "the record of its deleted files";
        terminal.print(HumanFormat.partition(row.topic(), row.partition(), row.generation())
                + (mode.executes() ? ": dropped " : ": would drop ") + held + " from " + row.store());
    }
}
