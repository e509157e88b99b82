package io.backspool.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.Query;
import io.backspool.Replay;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExporterTest extends SearchFixture {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    private String export(Exporter exporter) throws IOException {
        try (exporter;
                Replay replay = archive().replay(Query.topics("t"))) {
            replay.scan(exporter);
            exporter.finish();
        }
        return out.toString(UTF_8);
    }

    @Test
    void aLineMarksJustWhatIsNotTheOriginal() throws IOException {
        register(7, "t-value", "AVRO", "\"long\"");
        add(next("t").key(utf8("k")).value(utf8("{ \"n\": 1.50 }")));
        add(next("t").key(framed(7, hex("54"))).value(hex("ff")));
        add(next("t").value(framed(8, hex("54"))));
        Exporter exporter = Exporter.jsonLines(out, decoder(), archive().partitions());

        assertThat(export(exporter)
                        .lines()
                        .map(line -> line.substring(line.indexOf("\"key\"")).replace('"', '\'')))
                .containsExactly(
                        "'key':'k','payload':{'n':1.50},'payload_encoding':'decoded'}",
                        "'key':42,'key_encoding':'decoded','key_schema_id':7,'payload':'/w==','payload_encoding':'base64'}",
                        "'key':null,'payload':'AAAAAAhU','payload_encoding':'base64'}");
        assertThat(exporter.undecoded()).isOne();
        assertThat(exporter.warnings()).singleElement().asString().contains("t-0 at offset 2", "schema 8");
    }

    @Test
    void columnsAreExpressionsAndWhatIsMissingIsNull() throws IOException {
        addJson("{'cents':1050,'tags':['a,b'],'n':0}", null);
        Exporter exporter = Exporter.jsonLines(
                out,
                decoder(),
                Columns.parse(
                        "offset, value.cents / 100 as euros, value.tags + [',', 'c'] as tags, value.tagz, 1 / value.n as x"));

        assertThat(export(exporter).replace('"', '\'').lines())
                .containsExactly(
                        "{'offset':0,'euros':10.5,'tags':['a,b',',','c'],'value.tagz':null,'x':null}",
                        "{'offset':1,'euros':null,'tags':null,'value.tagz':null,'x':null}");
        assertThat(exporter.undecoded()).isOne();
        assertThat(String.join("\n", exporter.warnings())).contains("division by zero", "Did you mean value.tags?");
        assertThatThrownBy(() -> Columns.parse("key, value.key as KEY")).hasMessageContaining("Two columns");
        assertThatThrownBy(() -> Columns.parse("key,")).hasMessageContaining("empty");
    }

    @Test
    void csvQuotesTextAndLeavesNumbersBare() throws IOException {
        addJson("{'s':'a,\\'b\\'\\nü','n':-5.10,'o':{'k':[1]}}", "{'s':''}");

        assertThat(export(Exporter.csv(
                        out, decoder(), Columns.parse("value.s as s, value.n, value.o as o, timestamp, -offset"))))
                .isEqualTo("\"s\",\"value.n\",\"o\",\"timestamp\",\"'-offset\"\r\n"
                        + "\"a,\"\"b\"\"\nü\",-5.10,\"{\"\"k\"\":[1]}\",2026-12-25T09:00:00Z,0\r\n"
                        + "\"\",,,2026-12-25T09:00:01Z,-1\r\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "=1+1",
                "+1",
                "-2+3",
                "@SUM(A1)",
                "\t=1",
                "\r=1",
                "  =1",
                "\u00a0=1",
                "\uFF1D1",
                "'x",
                "00123",
                "1e5",
                "12345678901234567890",
                "2026-12-25",
                "1/2",
                "50%",
                "$5",
                "TRUE"
            })
    void csvGuardsTextThatASpreadsheetWouldRunOrConvert(String text) throws IOException {
        add("t", utf8(text));

        assertThat(export(Exporter.csv(out, decoder(), Columns.parse("value, 'a=1' as plain"))))
                .endsWith("\r\n\"'" + text + "\",\"a=1\"\r\n");
    }

    @Test
    void csvGuardsATimeThatStartsWithASign() throws IOException {
        add("t", utf8("x"));

        assertThat(export(Exporter.csv(out, decoder(), Columns.parse("timestamp('+10000-01-01') as t"))))
                .endsWith("\r\n\"'+10000-01-01T00:00:00Z\"\r\n");
    }

    @Test
    void aFailureInOneColumnLeavesTheOthersWhole() throws IOException {
        addJson("{'items':[{'n':0},{}]}");
        Columns columns = Columns.parse("1 / value.items[0].n as a, value.items.filter(i, i.n < 1) as b");

        assertThat(export(Exporter.jsonLines(out, decoder(), columns))).isEqualTo("{\"a\":null,\"b\":[{\"n\":0}]}\n");
    }

    @Test
    void aColumnThatIsDecidedDespiteAFailureIsComplete() throws IOException {
        add("t", framed(9, hex("02")));
        Exporter exporter =
                Exporter.jsonLines(out, decoder(), Columns.parse("value.n == 1 || 1 / offset == 1 || true as a"));

        assertThat(export(exporter)).isEqualTo("{\"a\":true}\n");
        assertThat(exporter.undecoded()).isZero();
    }
}
