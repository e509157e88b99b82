package io.backspool;

import static io.backspool.SampleStores.record;
import static io.backspool.SampleStores.records;
import static io.backspool.SampleStores.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import io.backspool.model.NewerFormatException;
import io.backspool.model.Order;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ResumeTokenTest {
    private static final Query ALL = Query.allTopics();

    @TempDir
    Path store;

    @TempDir
    Path scratch;

    private Archive archive;

    private record Page(List<ArchivedRecord> records, String token, List<String> warnings) {}

    @BeforeEach
    void open() throws IOException {
        write(store, Map.of(), records(0, 10));
        archive = Archive.open(List.of(store), warning -> {});
    }

    @AfterEach
    void close() throws IOException {
        archive.close();
    }

    private Page page(Query query) throws IOException {
        try (Replay replay = archive.replay(query)) {
            return new Page(replay.stream().toList(), replay.resumeToken(), replay.warnings());
        }
    }

    private static String encode(byte[] text) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(text);
    }

    @ParameterizedTest
    @EnumSource(Order.class)
    void pagesAddUpToOneReplay(Order order) throws IOException {
        write(
                store,
                Map.of(),
                LongStream.range(10, 30)
                        .mapToObj(i -> record(i, i * 7919 % 11 * 1000))
                        .toList());
        List<ArchivedRecord> seen = new ArrayList<>();
        String token = "";
        for (int i = 0; i < 9; i++) {
            Page page = page(ALL.order(order).limit(4).resume(token));
            seen.addAll(page.records());
            token = page.token();
            assertThat(token).matches("[\\w-]+");
            assertThat(page.warnings()).isEmpty();
        }
        assertThat(seen).isEqualTo(SampleStores.replay(store, ALL.order(order)));
    }

    @Test
    void tokenCanBeUsedAgainAndGetsWhatTheStoreGains() throws IOException {
        Query rest = ALL.resume(page(ALL.resume("").limit(6)).token());
        assertThat(page(rest).records()).isEqualTo(records(6, 10));
        write(store, Map.of(), records(10, 12));
        assertThat(page(rest).records()).isEqualTo(records(6, 12));
    }

    @Test
    void tokenStandsAfterWhatWasReturnedEvenOnceTheReplayIsClosed() throws IOException {
        Replay replay = archive.replay(ALL.follow());
        try (replay) {
            var records = replay.iterator();
            records.next();
            assertThat(records.hasNext()).isTrue();
        }
        assertThat(page(ALL.resume(replay.resumeToken())).records()).isEqualTo(records(1, 10));
    }

    @Test
    void tokenHoldsWhatTheCursorFileDoes() throws IOException {
        Path cursor = scratch.resolve("cursor");
        try (Replay replay = archive.replay(ALL.cursor(cursor).limit(3))) {
            replay.scan(record -> {});
            replay.commit();
            assertThat(replay.resumeToken()).isEqualTo(encode(Files.readAllBytes(cursor)));
        }
    }

    @Test
    void anotherSelectionIsRefusedAndAnEarlierStartIsWarnedOf() throws IOException {
        String token = page(ALL.fromOffset(4).limit(2).resume("")).token();
        for (Query other : List.of(ALL.to(Instant.EPOCH), ALL.key(new byte[1]), ALL.header("source", null))) {
            assertThatThrownBy(() -> page(other.resume(token)))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageStartingWith("The resume token was saved with another");
        }
        Page earlier = page(ALL.resume(token));
        assertThat(earlier.records()).isEqualTo(records(6, 10));
        assertThat(earlier.warnings()).singleElement().asString().contains("later start");
    }

    @Test
    void corruptAndNewerTokensAreRefused() throws IOException {
        String token = page(ALL.resume("").limit(3)).token();
        List<String> corrupt = new ArrayList<>(List.of("not a token", token + "AAAA"));
        for (int i = 1; i < token.length() - 1; i++) {
            corrupt.add(token.substring(0, i));
            corrupt.add(token.substring(0, i) + (token.charAt(i) == 'A' ? 'B' : 'A') + token.substring(i + 1));
        }
        for (String bad : corrupt) {
            assertThatThrownBy(() -> page(ALL.resume(bad)))
                    .isExactlyInstanceOf(BadInputException.class)
                    .hasMessageContaining("corrupt");
        }
        assertThatThrownBy(() -> page(ALL.resume(encode("backspool-cursor 3\n".getBytes(UTF_8)))))
                .isInstanceOf(NewerFormatException.class);
    }

    @Test
    void whatCannotResumeIsRefused() {
        Query resumed = ALL.resume("");
        assertThatThrownBy(() -> page(resumed.cursor(scratch.resolve("cursor"))))
                .hasMessageContaining("not from both");
        assertThatThrownBy(() -> page(resumed.lastPerKey())).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> archive.timeline(resumed, ZoneOffset.UTC)).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> page(ALL))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("resume");
        assertThat(scratch).isEmptyDirectory();
    }
}
