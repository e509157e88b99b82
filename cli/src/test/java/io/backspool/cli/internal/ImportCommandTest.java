package io.backspool.cli.internal;

import static io.backspool.cli.internal.Run.json;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportCommandTest {
    @TempDir
    Path dir;

    private Path store() {
        return dir.resolve("store");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {}                                              | 'topic':'t','partition':0,'offset':0,'tstype':'unknown','ts':-1,'key':null,'payload':null}
            {'broker':1,'tstype':'create','ts':5}           | 'tstype':'create','ts':5,
            {'ts':'2026-12-25 09:00'}                       | 'tstype':'create','ts':1798189200000,
            {'ts':1.7666532e12}                             | 'ts':1766653200000,
            {'partition':'3','offset':'41','ts':'99999999'} | 'partition':3,'offset':41,'tstype':'create','ts':99999999,
            {'headers':{'a':'1','a':1.10,'b':null}}         | 'headers':['a','1','a','1.10','b',null],
            {'key':12,'payload':true}                       | 'key':'12','payload':'true'}
            {'payload':{'a': [1.10, 1e3, 'é']}}             | 'payload':'{\\'a\\':[1.10,1e3,\\'é\\']}'}
            {'payload_encoding':'base64','payload':'aGk='}  | 'payload':'hi'}
            {'offset':null,'ts':null,'headers':null}        | 'offset':0,'tstype':'unknown','ts':-1,'key'
            """)
    void aLineMayLeaveOutOrRespellFields(String line, String printed) {
        Run.importing(store(), json(line), "--topic", "t").succeeded();
        assertThat(Run.replay(store()).out()).contains(printed.replace('\'', '"'));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            not json                                               | Not valid JSON
            {'topic':'t','payload':'cut                            | Not valid JSON
            {'topic':'t'                                           | Not valid JSON
            42                                                     | Expected a JSON object
            {'payload':'x'}                                        | --topic
            {'topic':'../up'}                                      | ../up
            {'topic':'t','offset':5}                               | must ascend
            {'topic':'t','offset':-1}                              | whole number
            {'topic':'t','offset':6.5}                             | 6.5
            {'topic':'t','offset':99999999999999999999}            | whole number
            {'topic':'t','offset':1e999999999}                     | whole number
            {'topic':'t','partition':4294967296}                   | 4294967296
            {'topic':'t','partition':[0]}                          | a list
            {'topic':'t','ts':-2.5}                                | epoch milliseconds
            {'topic':'t','ts':'03/04/2026'}                        | ambiguous
            {'topic':'t','ts':'1969-12-31T23:59:59.999Z'}          | before 1970
            {'topic':'t','ts':5,'tstype':'unknown'}                | unknown type
            {'topic':'t','tstype':'other'}                         | logappend
            {'topic':'t','headers':['a']}                          | flat list
            {'topic':'t','headers':[['a','b']]}                    | flat list
            {'topic':'t','payload':'a','payload':'b'}              | twice
            {'topic':'t','VALUE':'a'}                              | "VALUE" to "payload"
            {'topic':'t','Key':'a','payload':'b'}                  | "Key" to "key"
            {'topic':'t','amount':3}                               | no "payload"
            {'topic':'t','payload':'!','payload_encoding':'base64'} | not valid base64
            {'topic':'t','payload':'ff','payload_encoding':'hex'}  | hex
            {'topic':'t','payload':'\\ud800'}                      | surrogate
            {'topic':'t','headers':['\\udc00x',null]}              | surrogate
            """)
    void aBadLineIsNamedAndNothingIsWritten(String line, String cause) {
        Run.importing(store(), json("{'topic':'t','offset':5}", "", line, "{'topic':'t'}"))
                .refused("line 3:", cause);
        assertThat(store()).doesNotExist();
    }

    @Test
    void aPartitionThatNoDirectoryCanHoldIsRefusedBeforeAnythingIsWritten(@TempDir Path parent) {
        Path target = parent.resolve("store");
        String good = "{'topic':'orders','payload':'x'}";

        Run.importing(target, json(good, "{'topic':'orders','generation':1000000000,'payload':'x'}"))
                .refused("line 2", "above the limit");
        Run.importing(target, json(good, "{'topic':'" + "a".repeat(249) + "','partition':100000,'payload':'x'}"))
                .refused("line 2", "too long");

        assertThat(target).doesNotExist();
    }

    @Test
    void inputThatEndsInsideARecordIsRefused() {
        Run.importing(store(), json("{'topic':'t'}") + "{\"topic\":\"t\",\"offset\":1")
                .refused("line 2:", "cut short");
    }

    @ParameterizedTest
    @ValueSource(strings = {"e920", "ff", "c080", "c181", "e08181", "f0808181", "eda0bdedb880"})
    void bytesThatAreNotUtf8AreRefused(String hex) {
        String raw = new String(HexFormat.of().parseHex(hex), StandardCharsets.ISO_8859_1);
        byte[] input =
                json("{'topic':'t'}", "{'topic':'t','payload':'" + raw + "'}").getBytes(StandardCharsets.ISO_8859_1);
        Run.withInput(input, "import", "--store", store(), "-").refused("line 2:", "UTF-8");
    }

    @Test
    void deepNestingIsRefused() {
        Run.importing(store(), json("{'topic':'t','payload':" + "[".repeat(100_000)))
                .refused("line 1:", "nested");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aPrettyPrintedArrayWithAByteOrderMarkImports(String charset) throws IOException {
        Path file = Files.write(
                dir.resolve("in.json"),
                json("\uFEFF[\r", "{'topic':'t',\r", " 'payload':'é胀'},\r", "{'topic':'t'}]")
                        .getBytes(charset));
        Run.of("import", "--store", store(), file).succeeded();
        assertThat(Run.replay(store()).out()).hasLineCount(2).contains("\"é胀\"");
    }

    @Test
    void whatIsNotStoredIsReportedOnce() {
        String line = "{'topic':'t','payload':'x','note':{'a':1}}";
        assertThat(Run.importing(store(), json(line, line), "-t", "other")
                        .succeeded()
                        .err())
                .containsOnlyOnce("\"note\"")
                .containsOnlyOnce("--topic");
    }

    @Test
    void aDifferentRecordAtAStoredOffsetLeavesTheStoreAsItWas() {
        Run.importing(store(), json("{'topic':'t','offset':0,'payload':'a'}")).succeeded();
        String before = Run.replay(store()).out();
        Run.importing(store(), json("{'topic':'u'}", "{'topic':'t','offset':0,'payload':'b'}"))
                .refused("line 2:", "different record");
        assertThat(Run.replay(store()).out()).isEqualTo(before);
        assertThat(store().resolve("u-0")).doesNotExist();
    }

    @Test
    void settingsReachTheStore() {
        Run.importing(store(), json("{'topic':'t'}"), "--config", "index.format=kafka")
                .succeeded();
        assertThat(store().resolve("t-0"))
                .isDirectoryContaining("glob:**.timeindex")
                .isDirectoryNotContaining("glob:**.zoneindex");
    }

    @Test
    void aWrongSettingIsRefusedBeforeTheStoreIsCreated() {
        Run.importing(store(), json("{'topic':'t'}"), "--config", "compression.type=brotli")
                .refused("brotli", "zstd");
        Run.importing(store(), json("{'topic':'t'}"), "--config", "log.segment.bytes=4096")
                .refused("segment.bytes");
        assertThat(store()).doesNotExist();
    }

    @Test
    void aMissingFileIsRefusedBeforeTheStoreIsCreated() {
        Run.of("import", "--store", store(), dir.resolve("absent.jsonl")).refused("absent.jsonl", "no such file");
        Run.of("import", "--store", store(), dir).refused("is a directory");
        assertThat(store()).doesNotExist();
    }

    @Test
    void aDirectoryThatIsNotAStoreIsLeftAlone() throws IOException {
        Path file = Files.writeString(dir.resolve("notes.txt"), "mine");
        for (Path path : List.of(dir, file)) {
            Run.importing(path, json("{'topic':'t'}")).refused(path.toString());
            Run.replay(path).refused(path.toString());
            Run.of("ls", "--store", path).refused(path.toString());
        }
        Run.replay(store()).refused(store().toString());
        assertThat(dir.toFile().list()).containsExactly("notes.txt");
    }

    @Test
    void aNewerFormatIsRefusedByEveryCommand() throws IOException {
        Run.importing(store(), "").succeeded();
        Path marker = store().resolve("backspool.properties");
        Files.writeString(marker, Files.readString(marker).replaceAll("(?m)=1$", "=99"));
        Run.importing(store(), json("{'topic':'t'}")).refused("99");
        Run.replay(store()).refused("99");
        Run.of("ls", "--store", store()).refused("99");
        assertThat(store().resolve("t-0")).doesNotExist();
    }
}
