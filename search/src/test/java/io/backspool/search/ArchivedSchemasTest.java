package io.backspool.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.model.ArchivedRecord;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class ArchivedSchemasTest extends SearchFixture {
    private static final byte[] TWO = {4};

    private static String recordWith(String field) {
        return "{\"type\":\"record\",\"name\":\"R\",\"fields\":[{\"name\":\"" + field + "\",\"type\":\"int\"}]}";
    }

    @Test
    void aSchemaThatTheRegistryHasDeletedStillDecodes() throws Exception {
        Map<String, Object> entry = entry(1, "t-value", "AVRO", recordWith("n"));
        add(next("_schemas").key(utf8("{\"keytype\":\"NOOP\"}")));
        add(next("_schemas").key(utf8("{\"keytype\":\"CONFIG\"}")).value(utf8("{\"compatibilityLevel\":\"FULL\"}")));
        register(entry);
        entry.put("deleted", true);
        register(entry);
        add(next("_schemas").key(keyOf(entry)));

        assertThat(decoded(add("t", framed(1, TWO)))).isEqualTo("{'n':2}");
    }

    @Test
    void anIdWithSeveralMeaningsGoesByTheSubjectOrIsNotGuessed() throws Exception {
        register(1, "a-value", "AVRO", recordWith("a"));
        register(1, ":.staging:b-value", "AVRO", recordWith("b"));

        assertThat(decoded(add("a", framed(1, TWO)))).isEqualTo("{'a':2}");
        assertThat(decoded(add("b", framed(1, TWO)))).isEqualTo("{'b':2}");
        assertThatThrownBy(() -> decoded(add("c", framed(1, TWO))))
                .hasMessageContaining("different schemas with this ID, in the subjects a-value, :.staging:b-value");
    }

    @Test
    void aReferenceMeansWhatItsVersionWasAtTheTime() throws Exception {
        register(1, "inner", "AVRO", recordWith("before"));
        register(2, "t-value", "AVRO", "{\"type\":\"map\",\"values\":\"R\"}", "R", "inner");
        register(3, "inner", "AVRO", recordWith("after"));
        register(4, "t-value", "AVRO", "{\"type\":\"array\",\"items\":\"R\"}", "R", "inner");

        assertThat(decoded(add("t", framed(2, hex("02 026b 04 00"))))).isEqualTo("{'k':{'before':2}}");
        assertThat(decoded(add("t", framed(4, hex("02 04 00"))))).isEqualTo("[{'after':2}]");
    }

    @Test
    void whatCannotBeFoundOrParsedIsNamed() throws Exception {
        assertThatThrownBy(() -> decoded(add("t", framed(1, TWO))))
                .hasMessage(
                        "its value cannot be decoded by schema 1: the archive has no _schemas topic, and no registry was named");
        register(1, "t-value", "AVRO", "[\"R\"]", "R", "gone");
        register(2, "t-value", "AVRO", "{");
        register(3, "t-value", "PROTOBUF", "message {");
        register(4, "t-value", "XML", "<a/>");

        Map.of(
                        1,
                        "subject gone",
                        2,
                        "not valid Avro",
                        3,
                        "not valid Protobuf",
                        4,
                        "unknown type XML",
                        5,
                        "no such schema")
                .forEach((id, reason) -> assertThatThrownBy(() -> decoded(add("t", framed(id, TWO))))
                        .isInstanceOf(UndecodableException.class)
                        .hasMessageContaining(reason));
    }

    @Test
    void jsonSchemaRecordsMustBeJson() throws Exception {
        register(1, "t-value", "JSON", "{}", "other.json", "not-needed");
        add("t", framed(1, utf8("{\"n\":1}")));
        add("t", framed(1, utf8("{\"n\":1")));

        Found found = search("value.n == 1");

        assertThat(found.offsets()).containsExactly(0L);
        assertThat(found.unjudged()).isOne();
    }

    @Test
    void aFreshRecordWaitsForASchemaThatIsArchivedAMomentLater() throws Exception {
        register(1, "t-value", "AVRO", recordWith("old"));
        Decoder decoder = decoder();
        assertThat(shown(decoder.value(next("t").value(framed(1, TWO)).build())))
                .isEqualTo("{'old':2}");
        ArchivedRecord fresh = next("t")
                .timestamp(System.currentTimeMillis())
                .value(framed(2, TWO))
                .build();
        var decoding = new FutureTask<>(() -> decoder.value(fresh));
        Thread thread = new Thread(decoding);
        thread.start();
        while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
        }

        register(2, "t-value", "AVRO", recordWith("new"));
        flush();

        assertThat(shown(decoding.get())).isEqualTo("{'new':2}");
    }

    @Test
    void numbersThatStartWithAZeroByteCanBeDeclared() throws Exception {
        add(next("t").key(ByteBuffer.allocate(8).putLong(42).array()).value(hex("411fd70a")));

        assertThat(search("key == 42").warnings()).singleElement().asString().contains("declare its format as long");
        Decoder declared = decoder().keyFormat(DataFormat.parse("long")).valueFormat(DataFormat.parse("float"));
        assertThat(search("key == 42 && value == 9.99", declared, "t")).isEqualTo(new Found(List.of(0L), 0, List.of()));
        assertThat(search("key == 42", decoder().keyFormat(DataFormat.parse("int")), "t")
                        .warnings())
                .singleElement()
                .asString()
                .contains("it has 8 bytes, not 4");
    }

    @Test
    void theSubjectOfAnotherTopicOrPartDoesNotDecide() throws Exception {
        register(1, "com.shop.Order", "AVRO", recordWith("order"));
        register(1, ":.b:orders-dlq-value", "AVRO", recordWith("dead"));
        register(1, ":.c:users-key", "AVRO", recordWith("key"));
        register(1, ":.d:events-com.shop.Click", "AVRO", recordWith("click"));

        for (String topic : List.of("orders", "users")) {
            assertThatThrownBy(() -> decoded(add(topic, framed(1, TWO)))).hasMessageContaining("different schemas");
        }
        assertThat(decoded(add("events", framed(1, TWO)))).isEqualTo("{'click':2}");
    }

    @Test
    void oneTextHasTheReferencesOfItsOwnContext() throws Exception {
        for (String name : List.of("a", "b")) {
            register(1, ":." + name + ":inner", "AVRO", recordWith(name));
            register(2, ":." + name + ":" + name + "-value", "AVRO", "[\"R\"]", "R", "inner");
        }

        assertThat(decoded(add("a", framed(2, hex("00 04"))))).isEqualTo("{'a':2}");
        assertThat(decoded(add("b", framed(2, hex("00 04"))))).isEqualTo("{'b':2}");
    }
}
