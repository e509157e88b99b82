package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyAndRepairTest {
    @TempDir
    Path store;

    private Path log;

    @BeforeEach
    void fill() {
        for (int batch = 0; batch < 3; batch++) {
            Run.importing(
                            store,
                            Run.json("{'topic':'orders','ts':1,'payload':'x'}"),
                            "--config",
                            "compression.type=none")
                    .succeeded();
        }
        log = store.resolve("orders-0/00000000000000000000.log");
    }

    private byte[] damageTheMiddleBatch() throws IOException {
        byte[] bytes = Files.readAllBytes(log);
        bytes[bytes.length / 2] ^= 1;
        Files.write(log, bytes);
        return bytes;
    }

    @Test
    void validStorePasses() {
        assertThat(Run.of("verify", "--store", store).succeeded().err()).contains("3 records in 1 segment", "sound");
        assertThat(Run.of("verify", "--store", store, "--json").succeeded().out())
                .contains("\"ok\" : true");
        assertThat(Run.of("repair", "--store", store, "--execute").succeeded().err())
                .contains("Nothing to repair");
    }

    @Test
    void damageIsNamedWithFilePositionAndOffsets() throws IOException {
        damageTheMiddleBatch();

        Run text = Run.of("verify", "--store", store);
        Run json = Run.of("verify", "--store", store, "--json");

        assertThat(List.of(text.exitCode(), json.exitCode())).containsOnly(1);
        assertThat(text.out()).isEqualTo(log + " is damaged at byte 69 (checksum mismatch, offsets 1 to 1).\n");
        assertThat(json.out()).contains("\"position\" : 69", "\"first_offset\" : 1", "\"kind\" : \"log\"");
        assertThat(Run.replay(store).err()).contains("backspool repair --store " + store);
    }

    @Test
    void jsonHasTheFieldsThatScriptsRelyOn() throws IOException {
        damageTheMiddleBatch();

        String json = Run.of("verify", "--store", store, "--json").out();

        assertThat(Pattern.compile("\"(\\w+)\" :").matcher(json).results().map(field -> field.group(1)))
                .contains("ok", "segments", "records", "bytes", "findings")
                .contains("kind", "topic", "partition", "generation", "file", "message")
                .contains("position", "first_offset", "last_offset");
    }

    @Test
    void repairPlansFirstAndThenSaysWhereTheOriginalIs() throws IOException {
        byte[] damaged = damageTheMiddleBatch();

        assertThat(Run.of("repair", "--store", store).succeeded().out()).contains("Would keep the sound batches");
        assertThat(log).hasBinaryContent(damaged);

        assertThat(Run.of("repair", "--store", store, "--execute").succeeded().out())
                .contains("Salvaged 2 records", "kept as " + log + ".damaged-", "a gap at offset 1");
        assertThat(Run.replay(store).succeeded().offsets()).containsExactly(0L, 2L);
        Run.of("verify", "--store", store).succeeded();
    }

    @Test
    void aMissingLogBecomesAGapWithNothingToSalvage() throws IOException {
        Files.delete(log);

        assertThat(Run.of("repair", "--store", store, "--execute").succeeded().out())
                .contains(log + " is missing", "a gap at offsets 0 to 2")
                .doesNotContain("Salvaged");
        assertThat(Run.of("ls", "--store", store).succeeded().out()).contains("GAPS", "orders-0 has a gap");
    }
}
