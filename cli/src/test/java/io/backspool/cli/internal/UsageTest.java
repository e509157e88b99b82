package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UsageTest {
    @TempDir
    Path store;

    @Test
    void everyCommandHasHelpWithAnExampleOfItself() {
        Matcher listed = Pattern.compile("(?m)^  ([a-z]+)  ")
                .matcher(Run.of("--help").succeeded().out());
        List<String> commands = listed.results().map(match -> match.group(1)).toList();
        assertThat(commands).contains("replay", "import", "completion");
        for (String command : commands) {
            assertThat(Run.of(command, "--help").succeeded().out())
                    .containsPattern("(?s)Examples?:.*backspool " + command);
        }
    }

    @Test
    void theTopHelpListsTheExitCodes() {
        assertThat(Run.of("--help").succeeded().out())
                .containsSubsequence("Exit codes:", "0 ", "1 ", "2 ", "Examples:");
    }

    @Test
    void suggestsACommand() {
        Run.of("relpay", "--store", store).refused("no command 'relpay'", "Did you mean 'replay'?");
        Run.of("check").refused("Did you mean 'checkpoint'?");
        assertThat(Run.of("xy").err()).contains("Known commands: ").doesNotContain("Did you mean");
    }

    @Test
    void suggestsAnOptionEvenIfARequiredOneIsThenMissing() {
        Run.of("replay", "--stroe", store).refused("Did you mean '--store'?");
        Run.replay(store, "--form=now").refused("no option '--form'", "Did you mean '--f");
        Run.replay(store, "--max", "3").refused("Did you mean '--max-messages'?");
    }

    @Test
    void suggestsQuotesAroundATimeWithASpace() {
        Run.replay(store, "--from", "2026-12-25", "09:30").refused("'09:30'", "quotes");
    }

    @Test
    void suggestsATopic() {
        Run.importing(store, Run.json("{'topic':'orders'}", "{'topic':'users'}"))
                .succeeded();
        Run.replay(store, "-t", "Order").refused("Did you mean 'orders'?", "orders, users");
        Run.of("clean", "--store", store, "-t", "usres", "--config", "retention.ms=1")
                .refused("Did you mean 'users'?");
    }

    @Test
    void completionKnowsCommandsAndTheirOptions() {
        assertThat(Run.of("completion").succeeded().out()).contains("_picocli_backspool_replay", "--from-offset");
    }

    @Test
    void completionTakesTheNameOfAShellThatItServes() {
        String script = Run.of("completion").succeeded().out();

        assertThat(Run.of("completion", "bash").succeeded().out()).isEqualTo(script);
        assertThat(Run.of("completion", "zsh").succeeded().out()).isEqualTo(script);
        assertThat(Run.of("completion", "fish").err()).contains("fish", "bash", "zsh");
    }
}
