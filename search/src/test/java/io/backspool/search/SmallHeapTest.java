package io.backspool.search;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs searches in a JVM of their own, with a heap far smaller than what they are given would take. */
@Timeout(180)
class SmallHeapTest extends SearchFixture {
    private static final int MIB = 1 << 20;

    /** Filters a topic, and exports all of it as JSON and as Parquet. It prints what each has counted. */
    static final class Program {
        private Program() {}

        public static void main(String[] args) throws IOException {
            try (Archive archive = Archive.open(List.of(Path.of(args[0])), warning -> {});
                    OutputStream file = Files.newOutputStream(Path.of(args[1]))) {
                Decoder decoder = Decoder.of(archive);
                Query all = Query.topics("t");
                try (Replay replay =
                        archive.replay(Filter.parse("value != null").applyTo(all, decoder))) {
                    System.out.println(replay.scan(record -> {}) + " match, " + replay.unjudged() + " unjudged");
                }
                for (Exporter exporter : List.of(
                        Exporter.jsonLines(OutputStream.nullOutputStream(), decoder, archive.partitions()),
                        Exporter.parquet(file, decoder, Columns.standard()))) {
                    try (exporter;
                            Replay replay = archive.replay(all)) {
                        System.out.println(replay.scan(exporter) + " written, " + exporter.undecoded() + " incomplete");
                        exporter.finish();
                    }
                }
            }
        }
    }

    private List<String> run(String heap) throws Exception {
        flush();
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        heap,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Program.class.getName(),
                        dir.resolve("store").toString(),
                        dir.resolve("out.parquet").toString())
                .redirectErrorStream(true)
                .start();
        List<String> output = process.inputReader().lines().toList();
        assertThat(process.waitFor()).as(output.toString()).isZero();
        return output;
    }

    @Test
    void aRecordThatIsBuiltToExplodeIsOneUndecodableRecord() throws Exception {
        List<byte[]> bombs = new ArrayList<>(jsonBombs());
        bombs.addAll(avroBombs());
        bombs.addAll(protobufBombs());
        for (byte[] bomb : bombs) {
            add("t", bomb);
            addJson("{'fine':true}");
        }

        int count = bombs.size();
        String written = 2 * count + " written, " + count + " incomplete";
        assertThat(run("-Xmx192m")).containsExactly(count + " match, " + count + " unjudged", written, written);
    }

    private static List<byte[]> jsonBombs() {
        return Stream.of(
                        "[".repeat(MIB) + "]".repeat(MIB),
                        "[" + "{\"a\":0},".repeat(MIB / 2) + "0]",
                        "{\"n\":1e999999999}",
                        "{\"n\":1e99999999999}",
                        "{\"n\":" + "9".repeat(MIB) + "}")
                .map(SearchFixture::utf8)
                .toList();
    }

    private List<byte[]> avroBombs() {
        byte[] huge = hex("feffffffffffffff7f");
        String doubling = "{'type':'record','name':'R0','fields':[]}";
        for (int i = 1; i < 60; i++) {
            doubling = "{'type':'record','name':'R%d','fields':[{'name':'a','type':%s},{'name':'b','type':'R%d'}]}"
                    .formatted(i, doubling, i - 1);
        }
        Map<String, byte[]> bombs = Map.of(
                "{'type':'array','items':'null'}",
                huge,
                "'string'",
                huge,
                "{'type':'map','values':'null'}",
                huge,
                "{'type':'fixed','name':'F','size':2000000000}",
                hex("00"),
                "{'type':'record','name':'L','fields':[{'name':'next','type':['L','null']}]}",
                new byte[MIB],
                "{'type':'record','name':'S','fields':[{'name':'self','type':'S'}]}",
                new byte[0],
                "{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}",
                utf8("7".repeat(MIB)),
                "{'type':'bytes','logicalType':'big-decimal'}",
                hex("02 01 feffffff0f"),
                doubling,
                new byte[0]);
        List<byte[]> records = new ArrayList<>();
        bombs.forEach((schema, body) -> {
            register(100 + records.size(), "t-value", "AVRO", schema.replace('\'', '"'));
            records.add(framed(100 + records.size(), body));
        });
        return records;
    }

    private List<byte[]> protobufBombs() throws IOException {
        register(1, "t-value", "PROTOBUF", """
                syntax = "proto3";
                import "google/protobuf/any.proto";
                message M { M inner = 1; repeated M many = 2; repeated bool flags = 3; google.protobuf.Any any = 4; }""");
        byte[] nested = new byte[0];
        byte[] packed = new byte[0];
        for (int i = 0; i < 500; i++) {
            nested = field(1, nested);
            ByteArrayOutputStream any = new ByteArrayOutputStream();
            any.writeBytes(field(1, utf8("x/M")));
            any.writeBytes(field(2, packed));
            packed = field(4, any.toByteArray());
        }
        return Stream.of(
                        nested,
                        packed,
                        hex("1200".repeat(2 * MIB)),
                        field(3, new byte[4 * MIB]),
                        hex("0a ffffffff07"),
                        hex("7b".repeat(MIB)))
                .map(body -> framed(1, new byte[1], body))
                .toList();
    }

    private static byte[] field(int number, byte[] bytes) throws IOException {
        byte[] field = new byte[CodedOutputStream.computeByteArraySize(number, bytes)];
        CodedOutputStream.newInstance(field).writeByteArray(number, bytes);
        return field;
    }

    @Test
    void parquetOfMoreThanTheHeapIsWritten() throws Exception {
        Random random = new Random(1);
        IntStream.range(0, 5000).forEach(i -> addJson("{'n':" + i + "}"));
        for (int i = 0; i < 600; i++) {
            byte[] noise = new byte[MIB / 8];
            random.nextBytes(noise);
            addJson("{'noise':'" + Base64.getEncoder().encodeToString(noise) + "'}");
        }

        assertThat(run("-Xmx80m")).endsWith("5600 written, 0 incomplete");
        assertThat(Files.size(dir.resolve("out.parquet"))).isGreaterThan(80 * MIB);
        assertThat(ParquetTest.duckDb(
                        dir.resolve("out.parquet"), "select count(*), sum(length(value->>'noise')) from t"))
                .containsExactly("5600|" + 600 * 174_764);
    }
}
