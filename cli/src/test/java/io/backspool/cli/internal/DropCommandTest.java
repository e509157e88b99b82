package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DropCommandTest {
    @TempDir
    Path temp;

    private Path store;

    @BeforeEach
    void fill() {
        store = temp.resolve("store");
        Run.importing(
                        store,
                        Run.json(
                                "{'topic':'orders','partition':0,'offset':7}",
                                "{'topic':'orders','partition':1,'offset':8}",
                                "{'topic':'users','partition':0,'offset':9}"))
                .succeeded();
    }

    @Test
    void plansFirstAndThenRemovesOnlyWhatIsNamed() {
        assertThat(Run.of("drop", "--store", store, "-t", "orders").succeeded().out())
                .contains("orders-0: would drop 1 record", "orders-1: would drop 1 record");
        assertThat(Run.replay(store).offsets()).hasSize(3);

        Run.of("drop", "--store", store, "-t", "orders", "-p", "1", "--execute").succeeded();

        assertThat(Run.replay(store).succeeded().offsets()).containsExactlyInAnyOrder(7L, 9L);
    }

    @Test
    void refusesASelectionThatNamesNothingOrWhatIsNotThere() {
        Run.of("drop", "--store", store, "--execute").refused("Name the topics");
        Run.of("drop", "--store", store, "-t", "ordres", "--execute").refused("Did you mean 'orders'?");
        Run.of("drop", "--store", store, "-t", "orders", "-p", "0,2", "--execute")
                .refused("no partition 2");
        Run.of("drop", "--store", store, "-t", "orders", "--generation", "1", "--execute")
                .refused("no generation 1");
        assertThat(Run.replay(store).offsets()).hasSize(3);
    }

    @Test
    void everyCommandFailsOnADeletedPartitionUntilTheAdvisedCommandIsRun() throws IOException {
        Files.move(store.resolve("orders-1"), temp.resolve("gone"));

        for (String command : List.of("verify", "ls", "replay", "timeline", "repair --execute")) {
            Run run = Run.of((Object[]) (command + " --store " + store).split(" "));
            assertThat(run.exitCode()).as(command).isOne();
            assertThat(run.out() + run.err()).as(command).contains("orders-1", "deleted");
        }

        String advice = Run.of("verify", "--store", store).out().split("`")[1];
        Run.of((Object[]) (advice.replace("backspool drop", "drop") + " --execute").split(" "))
                .succeeded();
        Run.of("verify", "--store", store).succeeded();
        assertThat(Run.replay(store).succeeded().offsets()).containsExactlyInAnyOrder(7L, 9L);
    }
}
