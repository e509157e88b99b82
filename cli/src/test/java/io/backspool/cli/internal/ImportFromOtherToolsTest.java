package io.backspool.cli.internal;

import static io.backspool.cli.internal.Run.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What kcat, rpk and other tools print is imported whole, or the user hears what is not. */
class ImportFromOtherToolsTest {
    @TempDir
    Path dir;

    private Path store() {
        return dir.resolve("store");
    }

    @Test
    void aPartitionIdIsKeptAndEveryDroppedFieldIsListedOnce() {
        Run run = Run.importing(
                store(),
                json(
                        "{'partitionID':2,'offset':10,'compression':'lz4','isTransactional':false,'payload':'x'}",
                        "{'partitionID':5,'offset':10,'compression':'lz4','size':1,'payload':'y'}"),
                "-t",
                "t");

        assertThat(run.succeeded().err())
                .containsOnlyOnce("\"compression\"")
                .containsOnlyOnce("\"isTransactional\"")
                .containsOnlyOnce("\"size\"");
        assertThat(Run.replay(store(), "-f", "%p@%o=%s ").out()).isEqualTo("2@10=x 5@10=y ");
    }

    @Test
    void manyDroppedFieldsAreAllListedAndHideNoOtherWarning() {
        String[] lines = IntStream.range(0, 51)
                .mapToObj(i -> "{'topic':'t','payload':'x','" + (i < 50 ? "f" + i : "value_schema_id") + "':1}")
                .toArray(String[]::new);

        assertThat(Run.importing(store(), json(lines)).succeeded().err())
                .contains(IntStream.range(0, 50).mapToObj(i -> "\"f" + i + '"').toList())
                .contains("original bytes");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'kafka_partition':3,'payload':'x'              | "kafka_partition" to "partition"
            'partition_id':3,'payload':'x'                 | "partition_id" to "partition"
            'messageOffset':3,'payload':'x'                | "messageOffset" to "offset"
            'messageKey':'k','payload':'x'                 | "messageKey" to "key"
            'CreateTime':3,'payload':'x'                   | "CreateTime" to "ts"
            'kafkaHeaders':{},'payload':'x'                | "kafkaHeaders" to "headers"
            'Key':'k','Value':'v','Timestamp':3            | "Key" to "key", "Value" to "payload", "Timestamp" to "ts"
            'partition':1,'partitionID':2                  | "partition" appears twice
            'payload':'a','value':'b'                      | "payload" appears twice
            'offset':0,'timestamp':5,'content':'x'         | no "payload"
            'offset':0,'value':{'payload':'x'},'size':1    | no "payload"
            'timestamp':1.5                                | "timestamp" must be
            'value':21.5,'sensor':'hall'                   | no "payload"
            'key':'k','payload':null,'payload_error':'bad' | kcat could not decode
            'key':null,'key_error':'bad','payload':'x'     | kcat could not decode
            'value_size':7,'timestamp':5,'offset':0        | --meta-only
            'headers':[{'name':'a','value':'b'}]           | "headers" must be
            'headers':[{'value':'b'}]                      | "headers" must be
            'headers':[{'key':'a','key':'b'}]              | "headers" must be
            """)
    void aLineThatWouldLoseSomethingIsRefusedByName(String fields, String cause) {
        Run.importing(store(), json("{'topic':'t'," + fields + "}")).refused("line 1:", cause);
        assertThat(store()).doesNotExist();
    }

    @Test
    void aFieldThatOnlyResemblesOneThatIsGivenIsDropped() {
        String line = "{'partition':1,'partitionLeader':2,'key':'k','keySize':1,'monkey':1,'topicId':'a','payload':''}";

        assertThat(Run.importing(store(), json(line), "-t", "t").succeeded().err())
                .contains("partitionLeader", "keySize", "monkey", "topicId");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'payload':{'a':1},'value_schema_id':7               | not the original bytes
            'key':{'a':1},'key_schema_id':7,'payload':'x'       | not the original bytes
            'value':'a\\ufffd','timestamp':5                    | U+FFFD
            'key':'\\ufffd','timestamp':5                       | U+FFFD
            'headers':[{'key':'a','value':'\\ufffd'}],'timestamp':5 | U+FFFD
            'headers':{'a':['1','2']}                           | JSON text
            'partition':null,'payload':'x'                      | partition 0
            'key':'k'                                           | tombstone
            'timestamp':1766653200                              | not in milliseconds
            'ts':1766653200000000                               | not in milliseconds
            'ts':-86400000                                      | before 1970
            """)
    void aRecordThatMayNotBeWhatKafkaHeldIsAWarning(String fields, String cause) {
        String line = "{'topic':'t'," + fields + "}";

        assertThat(Run.importing(store(), json(line, line)).succeeded().err())
                .containsOnlyOnce("Warning: line 1:")
                .containsOnlyOnce(cause);
    }

    @Test
    void anOffsetWithNoPartitionIsAWarningUnlessAnOptionGivesOne() {
        String line = json("{'topic':'t','offset':7,'value':'x','remarks':1}");

        assertThat(Run.importing(store(), line).succeeded().err()).contains("partition 0", "remarks");
        assertThat(Run.importing(store(), line, "-p", "0").succeeded().err()).doesNotContain("partition 0");
    }

    @Test
    void rpksOutputIsImported() {
        String printed = """
                {
                  "topic": "t",
                  "key": "k",
                  "value": "\\u003cé\\u003e",
                  "headers": [
                    {
                      "key": "a",
                      "value": "1"
                    },
                    {
                      "key": "a",
                      "value": ""
                    }
                  ],
                  "timestamp": 1700000000000,
                  "partition": 3,
                  "offset": 7
                }
                {"topic":"t","key":"gone","timestamp":1700000000001,"partition":3,"offset":8}
                """;

        assertThat(Run.importing(store(), printed).succeeded().err()).doesNotContain("Warning");
        String start = "{'topic':'t','partition':3,'offset':";
        assertThat(Run.replay(store()).out())
                .isEqualTo(json(
                        start + "7,'tstype':'create','ts':1700000000000,'headers':['a','1','a',''],"
                                + "'key':'k','payload':'<é>'}",
                        start + "8,'tstype':'create','ts':1700000000001,'key':'gone','payload':null}"));
    }

    @Test
    void replaysOwnOutputOfNegativeTimestampsIsImported() {
        String lines = json(
                "{'topic':'t','partition':0,'offset':0,'tstype':'create','ts':-86400000,'key':null,'payload':'\uFFFD'}");

        assertThat(Run.importing(store(), lines).succeeded().err()).doesNotContain("U+FFFD");
        Run.importing(store(), json("{'topic':'t','ts':'-5'}", "{'topic':'t','ts':'1969-12-31'}"))
                .succeeded();

        assertThat(Run.replay(store()).out()).startsWith(lines);
        assertThat(Run.replay(store(), "-f", "%T ").out()).isEqualTo("-86400000 -5 -86400000 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"90", "c8", "c080", "eda0bd", "f4908080", "f7bfbfbf", "ff"})
    void kcatsBinaryOutputIsRefusedWithTheOptionThatTakesIt(String hex) {
        byte[] line = kcatLine("n", HexFormat.of().parseHex(hex)).getBytes(ISO_8859_1);

        Run.withInput(line, "import", "--store", store(), "-").refused("line 1:", "--raw-bytes");
    }

    @Test
    void rawBytesAreImportedExactly() throws IOException {
        Random random = new Random(1);
        StringBuilder lines = new StringBuilder();
        List<ArchivedRecord> expected = new ArrayList<>();
        for (int offset = 0; offset < 200; offset++) {
            byte[] bytes = new byte[random.nextInt(600)];
            random.nextBytes(bytes);
            lines.append(kcatLine(new String("né".getBytes(UTF_8), ISO_8859_1), bytes));
            expected.add(ArchivedRecord.builder("t", 0)
                    .offset(offset)
                    .header("né", bytes)
                    .key(bytes)
                    .value(bytes)
                    .build());
        }

        assertThat(importRaw(lines.toString()).succeeded().err()).doesNotContain("Warning");

        try (Archive archive = Archive.open(store());
                Replay replay = archive.replay(Query.topics("t"))) {
            assertThat(replay.stream().toList()).isEqualTo(expected);
        }
    }

    @Test
    void rawBytesThatCannotBeKeptAreNamed() {
        importRaw(json("{'topic':'t','payload':'\\u20ac'}")).refused("\\u20AC", "--raw-bytes");
        assertThat(importRaw(kcatLine("\u00e9", new byte[0])).succeeded().err()).contains("header name", "not UTF-8");
    }

    private Run importRaw(String bytes) {
        return Run.withInput(bytes.getBytes(ISO_8859_1), "import", "--store", store(), "--raw-bytes", "-");
    }

    /** A line as kcat prints it, with a character for each byte. It escapes only what JSON forbids. */
    static String kcatLine(String headerName, byte[] bytes) {
        StringBuilder text = new StringBuilder("\"");
        for (char next : new String(bytes, ISO_8859_1).toCharArray()) {
            if (next < ' ') {
                text.append(String.format(Locale.ROOT, "\\u%04X", (int) next));
            } else {
                text.append(next == '"' || next == '\\' ? "\\" : "").append(next);
            }
        }
        text.append('"');
        return "{\"topic\":\"t\",\"broker\":1,\"headers\":[\"" + headerName + "\"," + text + "],\"key\":" + text
                + ",\"payload\":" + text + "}\n";
    }
}
