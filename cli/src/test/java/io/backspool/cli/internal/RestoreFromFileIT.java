package io.backspool.cli.internal;

import static io.backspool.cli.internal.Run.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.model.ArchivedRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code restore --from-file} reads other tools' output as {@code import} does. */
class RestoreFromFileIT extends RestoreFixture {
    @Test
    void rpksOutputAndAPartitionIdAreRestored() {
        String lines = json(
                "{'key':'key a','value':'value a','headers':[{'key':'h','value':'1'}],'timestamp':" + now + "}",
                "{'partitionID':2,'ts':" + now + ",'compression':'lz4','key':'key b','payload':'value b'}");

        assertThat(restoreFrom(lines).succeeded().err()).contains("dropped: \"compression\"");

        ArchivedRecord first =
                order(0, now, "a").header("h", "1".getBytes(UTF_8)).build();
        assertThat(consumed(topic))
                .isEqualTo(expected(List.of(first, order(2, now, "b").build())));
    }

    @Test
    void kcatsBinaryOutputIsRestoredExactlyWithRawBytes() {
        String line = json("{'ts':" + now + ",'payload':'\\u0000\u0090\u00ff'}");

        restoreFrom(line).refused("--raw-bytes", "Nothing was sent");
        restoreFrom(line, "--raw-bytes").succeeded();

        byte[] value = {0, (byte) 0x90, (byte) 0xff};
        assertThat(consumed(topic))
                .isEqualTo(expected(
                        List.of(order(0, now, "").key(null).value(value).build())));
    }

    @Test
    void whatKcatDecodedIsAWarningAndWhatItCouldNotIsRefused() throws ExecutionException, InterruptedException {
        restoreFrom(json("{'payload':'a'}", "{'key':'k','payload':null,'payload_error':'bad'}"))
                .refused("line 2", "payload_error");
        assertThat(exists(topic)).isFalse();

        assertThat(restoreFrom(json("{'payload':{'a':1},'value_schema_id':7}"))
                        .succeeded()
                        .err())
                .contains("not the original bytes");
    }

    @Test
    void aTimestampBefore1970BecomesTheTimeOfSending() {
        assertThat(restoreFrom(json("{'ts':-86400000,'payload':'a'}"))
                        .succeeded()
                        .out())
                .contains("time of sending");

        assertThat(consumed(topic)).singleElement().matches(record -> record.timestamp() >= now);
    }

    @Test
    void aProducersCodecThatCannotLoadIsExplainedBeforeAnythingIsSent() throws Exception {
        archive(orders(1, 1, now, 0));
        Path config = Files.writeString(dir.resolve("client.properties"), "compression.type=snappy\n");
        Process process = new ProcessBuilder(Run.forked(
                        "-Dorg.xerial.snappy.tempdir=" + config, arguments("--command-config", config, "--execute")))
                .redirectErrorStream(true)
                .start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                .contains("Cannot load the native library of snappy", "noexec");
        assertThat(process.waitFor()).isEqualTo(1);
        assertThat(exists(topic)).isFalse();
    }

    private Run restoreFrom(String bytes, String... options) {
        Stream<String> args =
                Stream.of("restore", "--from-file", "-", "-t", topic, "-b", broker.bootstrapServers(), "--execute");
        return Run.at(
                InstantSource.system(),
                bytes.getBytes(ISO_8859_1),
                Stream.concat(args, Stream.of(options)).toArray());
    }
}
