package io.backspool.cli.internal;

import static io.backspool.cli.internal.Run.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.backspool.Archive;
import io.backspool.ArchiveWriter;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.TimestampType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What goes into a store comes out as JSON, and imports to the same bytes. */
class FidelityTest {
    private static final String START = "{'topic':'t','partition':0,'offset':%d,'tstype':'unknown','ts':-1,";

    @TempDir
    Path dir;

    private static ArchivedRecord.Builder record(long offset) {
        return ArchivedRecord.builder("t", 0).offset(offset);
    }

    private static byte[] text(String text) {
        return text.getBytes(UTF_8);
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits);
    }

    /** Stores the records, checks that their JSON imports to equal ones, and returns the JSON. */
    private String roundTrip(List<ArchivedRecord.Builder> builders, Object... options) throws IOException {
        List<ArchivedRecord> records =
                builders.stream().map(ArchivedRecord.Builder::build).toList();
        try (ArchiveWriter writer = ArchiveWriter.open(dir.resolve("source"), Map.of())) {
            for (ArchivedRecord record : records) {
                writer.append(record);
            }
        }
        String printed = Run.replay(dir.resolve("source"), options).succeeded().out();
        Run.importing(dir.resolve("copy"), printed).succeeded();
        try (Archive archive = Archive.open(dir.resolve("copy"));
                Replay replay = archive.replay(Query.allTopics())) {
            assertThat(replay.stream().toList()).containsExactlyInAnyOrderElementsOf(records);
        }
        assertThat(Run.replay(dir.resolve("copy"), options).out()).isEqualTo(printed);
        return printed;
    }

    @Test
    void nullAndEmptyKeysAndValuesStayDistinct() throws IOException {
        assertThat(roundTrip(List.of(
                        record(0),
                        record(1).key(text("")),
                        record(2).value(text("")),
                        record(3).key(text("")).value(text("")))))
                .isEqualTo(json(
                        START.formatted(0) + "'key':null,'payload':null}",
                        START.formatted(1) + "'key':'','payload':null}",
                        START.formatted(2) + "'key':null,'payload':''}",
                        START.formatted(3) + "'key':'','payload':''}"));
    }

    @Test
    void headersKeepTheirOrderDuplicatesAndNulls() throws IOException {
        assertThat(roundTrip(List.of(record(0)
                        .header("a", null)
                        .header("b", text(""))
                        .header("c", text("1"))
                        .header("c", text("2")))))
                .isEqualTo(json(
                        START.formatted(0) + "'headers':['a',null,'b','','c','1','c','2'],'key':null,'payload':null}"));
    }

    @Test
    void headerValuesAreBytesAndOneBinaryValueEncodesAll() throws IOException {
        assertThat(roundTrip(List.of(
                        record(0)
                                .header("a", text("007"))
                                .header("b", text("1.10"))
                                .header("c", text("null")),
                        record(1).header("a", text("007")).header("n", null).header("d", hex("fffe")))))
                .contains("\"headers\":[\"a\",\"007\",\"b\",\"1.10\",\"c\",\"null\"],\"key\"")
                .contains("\"headers\":[\"a\",\"MDA3\",\"n\",null,\"d\",\"//4=\"],\"headers_encoding\":\"base64\"");
    }

    @Test
    void aBinaryValueIsPrintedInBase64() throws IOException {
        assertThat(roundTrip(List.of(record(0).value(hex("00ff0a22")))))
                .isEqualTo(json(START.formatted(0) + "'key':null,'payload':'AP8KIg==','payload_encoding':'base64'}"));
    }

    @Test
    void base64CanBeAskedForAlways() throws IOException {
        assertThat(roundTrip(
                        List.of(record(0).key(text("k")).value(text("v")).header("h", text("x"))),
                        "--encoding",
                        "base64"))
                .isEqualTo(json(START.formatted(0) + "'headers':['h','eA=='],'headers_encoding':'base64',"
                        + "'key':'aw==','key_encoding':'base64','payload':'dg==','payload_encoding':'base64'}"));
    }

    @Test
    void timestampsAndTheirTypesAreExact() throws IOException {
        assertThat(roundTrip(List.of(
                        record(0).timestamp(0),
                        record(1).timestamp(1766653200000L),
                        record(2).timestamp(5, TimestampType.LOG_APPEND),
                        record(3))))
                .containsSubsequence(
                        "\"create\",\"ts\":0,",
                        "\"create\",\"ts\":1766653200000,",
                        "\"logappend\",\"ts\":5,",
                        "\"unknown\",\"ts\":-1,");
    }

    @Test
    void controlCharactersAreEscapedAndOtherTextIsNot() throws IOException {
        String controls = "\033[2J\177\233";
        String printed = roundTrip(List.of(
                record(0).key(text("\033\177")).value(text(controls)).header(controls, null),
                record(1).value(text("é€😀"))));
        assertThat(printed).doesNotContain("\033", "\177", "\233", "base64").contains("é€😀");
    }

    @Test
    void onlyAPartitionWithSeveralGenerationsNamesThem() throws IOException {
        String printed = roundTrip(
                List.of(
                        record(4),
                        record(0).generation(1),
                        record(0).generation(3),
                        ArchivedRecord.builder("t", 1).offset(0)),
                "--order",
                "offset");
        assertThat(printed)
                .containsSubsequence(
                        "\"generation\":0,\"offset\":4",
                        "\"generation\":1,",
                        "\"generation\":3,",
                        "\"partition\":1,\"offset\":0");
        assertThat(Run.importing(dir.resolve("copy"), printed).succeeded().err())
                .contains("Imported 0 records", "Skipped 4");
    }

    @Test
    void randomTextAndBytesSurvive() throws IOException {
        Random random = new Random(7);
        List<ArchivedRecord.Builder> records = new ArrayList<>();
        for (int offset = 0; offset < 1_000; offset++) {
            byte[] key = new byte[random.nextInt(5)];
            random.nextBytes(key);
            int bound = List.of(0x80, 0x900, 0x110000).get(offset % 3);
            int[] points = random.ints(offset % 100 < 3 ? 70_000 : random.nextInt(40), 1, bound)
                    .filter(point -> point < 0xd800 || point > 0xdfff)
                    .toArray();
            String value = new String(points, 0, points.length);
            records.add(record(offset).key(key).value(text(value)).header(value, key));
        }
        assertThat(roundTrip(records)).doesNotContain("payload_encoding");
    }
}
