package io.backspool.search;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTest extends SearchFixture {
    @Test
    void numbersStayExactAndCompareAcrossTheirTypes() throws IOException {
        addJson(
                "{'n':1000}",
                "{'n':1000.0}",
                "{'n':1e3}",
                "{'n':9007199254740993}",
                "{'n':18446744073709551616}",
                "{'n':0.1}",
                "{'n':NaN}");

        assertFinds("value.n == 1000", 0, 1, 2);
        assertFinds("value.n == 1000.0 && value.n == 1000u", 0, 1, 2);
        assertFinds("value.n == 9007199254740992");
        assertFinds("value.n == 9007199254740993.0", 3);
        assertFinds("value.n > 18446744073709551615u", 4);
        assertFinds("value.n + 0.2 == 0.3", 5);
        assertFinds("value.n / 400 == 2.5", 0, 1, 2);
        assertFinds("value.n / 400 * 1.2 == 3 && (offset + 1) * 0.5 != 1", 0, 2);
        assertFinds("-value.n == -0.1", 5);
        assertFinds("value.n in [0.1, 5]", 5);
        assertFinds("value.n < 2000 && int(value.n) % 7 == 6 && string(value.n).startsWith('1000')", 0, 1, 2);
        assertFinds("value.n != value.n", 6);
    }

    @Test
    void aMissingFieldOrATombstoneDoesNotMatch() throws IOException {
        addJson("{'a':'x'}", "{'a':'y','b':{'c':1}}", "{'a':null}", "{}", null);

        assertFinds("value.a != 'x'", 1, 2);
        assertFinds("!(value.a == 'x')", 1, 2);
        assertFinds("!value.a.startsWith('x')", 1);
        assertFinds("value.b.c == 1 || value.a == 'x'", 0, 1);
        assertFinds("value.a == null", 2);
        assertFinds("has(value.a)", 0, 1);
        assertFinds("!has(value.b.c)", 0, 2, 3);
        assertFinds("'a' in value", 0, 1, 2);
        assertFinds("value == null", 4);
        assertFinds("value != null && key == null", 0, 1, 2, 3);
        assertFinds("key != 'k'");
        assertFinds("offset == 4 || value.a == 'x'", 0, 4);
        assertThat(search("value.a.startsWith('x')").warnings()).isEmpty();
    }

    @Test
    void macrosAndFunctionsWorkOnFields() throws IOException {
        addJson(
                "{'items':[{'sku':'A-1','n':2},{'n':1.5},null],'a-b':' Hi ','at':'2026-12-25T10:00:00+01:00'}",
                "{'items':[{'sku':'B-2','n':3}],'m':{'key':1}}");

        assertFinds("value.items.exists(i, i.sku == 'A-1')", 0);
        assertFinds("value.items.all(i, has(i.sku))", 1);
        assertFinds("value.items.exists_one(value, value.n == 3)", 1);
        assertFinds("value.items.map(i, i.sku) == ['A-1', null, null]", 0);
        assertFinds("size(value.items.filter(i, has(i.n) && i.n > 1)) == 2", 0);
        assertFinds("value.m.exists(key, value.m[key] == 1)", 1);
        assertFinds("value.items[0].sku.matches('^B-\\\\d$')", 1);
        assertFinds("value['a-b'].trim().lowerAscii() == 'hi' && value.`a-b`.contains('H')", 0);
        assertFinds("timestamp(value.at) == timestamp && value.at == timestamp", 0);
        assertFinds("type(value.items[0].n) == int && (size(value.items) > 1 ? 'many' : 'one') == 'one'", 1);
    }

    @Test
    void aRecordsOwnVariablesCanBeNamed() throws IOException {
        add(next("t").key(utf8("k1")).header("trace-id", utf8("old")).header("trace-id", utf8("ab")));
        add(next("t").key(utf8("{\"id\":7}")).header("raw", hex("ff")));
        add(next("t").timestamp(ArchivedRecord.NO_TIMESTAMP));

        assertFinds("key == 'k1' && headers['trace-id'] == 'ab' && topic == 't' && partition + generation == 0", 0);
        assertFinds("key.id == 7 && headers.raw == b'\\xff'", 1);
        assertFinds("timestamp > '2026-12-25 09:00'", 1);
        assertFinds("timestamp == " + START + " && timestamp.getHours('Europe/Berlin') == 10", 0);
        assertFinds("timestamp - timestamp('2026-12-25') < duration('9h1s')", 0);
        assertFinds("timestamp == null", 2);
    }

    @Test
    void jsonInAnotherCharsetIsUnjudged() throws IOException {
        addJson("{'id':'c0','name':'x'}");
        add("t", "{\"id\":\"c1\",\"name\":\"café\"}".getBytes(ISO_8859_1));

        assertThat(search("value.id == 'c1'").warnings())
                .singleElement()
                .asString()
                .contains("offset 1", "not in UTF-8");
        assertThat(search("value.name == 'café'").unjudged()).isOne();
    }

    @Test
    void bytesAreFoundByWhatIsPrintedForThem() throws IOException {
        add("t", hex("ff01"));
        add("t", hex("ff02"));

        assertFinds("value == '/wE='", 0);
    }

    @Test
    void anExpressionThatWouldExplodeFailsOnItsRecord() throws IOException {
        addJson("{'list':[" + "0,".repeat(1500) + "0]}");

        assertThat(search("['x']" + ".map(a, a + a)".repeat(40) + " == [] || offset > 0")
                        .unjudged())
                .isOne();
        assertThat(search("value.list.exists(a, value.list.exists(b, a > b))").unjudged())
                .isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            value.amount = 5                  | column 14 | The operators are ==
            value.a == 1 and value.b == 2     | column 14 | The operators are ==
            value.name == "x                  | column 15 | unterminated string
            customer_id == "c"                | column 1  | value.customer_id
            value.id == cust                  | column 13 | Text goes in quotes
            value.a.begins("x")               | column 15 | no function 'begins'
            topic > 5                         | column 7  | no matching overload
            offset + 1                        | column 8  | true or false
            value.a.matches("(")              | column 17 | not a regular expression
            timestamp > "yesterday"           | column 13 | not a time
            value.t < timestamp("2026-13-01") | column 21 | not a time
            value.d > duration("5d")          | column 20 | not a duration
            value.d > duration("1.2.3s")      | column 20 | not a duration
            timestamp.getHours("Berlin") < 6  | column 20 | not a time zone
            value.a.matches(key)              | column 17 | one text in quotes
            key.matches("((a{99}){99}){99}")  | column 13 | too large
            timestamp > 1798189222            | column 13 | another unit
            value.n > 1e-2000                 | column 11 | too many digits
            """)
    void aBadExpressionIsRefusedWithItsPosition(String expression, String position, String reason) {
        assertThatThrownBy(() -> Filter.parse(expression))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(position + ":", reason, "\n  " + expression + "\n");
    }

    @Test
    void aFieldThatNoRecordHadGetsTheNearestName() throws IOException {
        addJson("{'customer_id':'c1','items':[{'sku':'a'}],'card':{'last4':'1'}}");

        assertThat(search("value.custmer_id == 'nobody'").warnings())
                .containsExactly(
                        "No record that was read has the field value.custmer_id. Did you mean value.customer_id?");
        assertThat(search("value.items.exists(i, i.skuu == 'a')").warnings())
                .singleElement()
                .asString()
                .endsWith("value.items[].skuu. Did you mean value.items[].sku?");
        assertThat(search("value.last4 == '1'").warnings())
                .singleElement()
                .asString()
                .endsWith("value.card.last4?");
        assertThat(search("value.zzz.y > 1").warnings())
                .singleElement()
                .asString()
                .contains("Some that they have are value.card");
        assertThat(search("headers.trace == 'x'").warnings())
                .singleElement()
                .asString()
                .contains("headers.trace");
    }

    @Test
    void aFieldThatOnlyOneLateRecordHasGetsNoWarning() throws IOException {
        IntStream.range(0, 500).forEach(i -> addJson(i == 400 ? "{'refund':'r1'}" : "{'n':" + i + "}"));

        assertThat(search("value.refund == 'nobody'")).isEqualTo(new Found(List.of(), 0, List.of()));
    }

    @Test
    void whatWouldMakeAnAnswerLookCompleteIsPointedOut() throws IOException {
        addJson("{'customer_id':'c1','n':5}", "{'n':'5'}");
        add("logins", utf8("{\"customerId\":\"c1\"}"));
        add("bare", hex("0a02ff31"));
        add("logs", utf8("[INFO] c1 paid"));

        assertThat(search("value.customer_id == 'c1'", decoder(), "t", "logins", "bare", "logs")
                        .warnings())
                .containsExactly(
                        "Some records of logins have value.customerId, which is another field than value.customer_id.",
                        "Some values in bare have no fields: they are binary and name no schema. For Avro or Protobuf,"
                                + " declare the schema's file.",
                        "Some values in logs have no fields: they are text, and not a JSON object.");
        assertThat(search("value.n > 1").warnings())
                .singleElement()
                .asString()
                .startsWith("value.n has text in some records, and is compared with a number.");
        assertThat(search("value.n.startsWith('5')").warnings())
                .singleElement()
                .asString()
                .contains("startsWith");
        assertThat(search("value.n * 2 == 10").warnings())
                .singleElement()
                .asString()
                .contains("'*' to text and a number");
        assertThat(search("value.n").warnings())
                .allMatch(warning -> warning.contains("not true or false"))
                .isNotEmpty();
    }

    @Test
    void aRecordCountsAsUnjudgedOnlyIfTheAnswerDependsOnIt() throws IOException {
        addJson("{'n':1}", "{'n':0}");
        add("t", framed(9, hex("02")));
        add(next("t").key(framed(9, hex("02"))).value(utf8("{\"n\":1}")));

        Found found = search("value.n == 1");
        assertThat(found.offsets()).containsExactly(0L, 3L);
        assertThat(found.unjudged()).isOne();
        assertThat(found.warnings()).singleElement().asString().contains("offset 2", "its value", "schema 9");
        assertThat(search("!has(value.x)").unjudged()).isOne();
        assertFinds("value.n == 1 && offset != 2", 0, 3);
        assertThat(search("offset < 2 && 1 / value.n == 1").warnings())
                .singleElement()
                .asString()
                .contains("offset 1", "division by zero");
    }

    @Test
    void aCursorNoticesAChangedExpressionOrFormat() throws IOException {
        addJson("{'n':1}", "{'n':2}");
        Query query = Query.topics("t").cursor(dir.resolve("cursor"));
        try (Replay replay = archive().replay(Filter.parse("value.n == 1").applyTo(query, decoder()))) {
            assertThat(replay.scan(record -> {})).isOne();
            replay.commit();
        }

        for (Query other : List.of(
                query,
                Filter.parse("value.n == 2").applyTo(query, decoder()),
                Filter.parse("value.n == 1").applyTo(query, decoder().valueFormat(DataFormat.parse("text"))))) {
            assertThatThrownBy(() -> archive().replay(other)).isInstanceOf(BadInputException.class);
        }
        try (Replay replay = archive().replay(Filter.parse("value.n == 1").applyTo(query, decoder()))) {
            assertThat(replay.scan(record -> {})).isZero();
        }
    }

    @Test
    void anElementThatLacksAFieldDoesNotHideTheOthers() throws IOException {
        addJson("{'items':[{'sku':'A','n':2},{'sku':null},{}],'s':'x'}", "{'items':[{'sku':'B','n':'2'},{'n':3}]}");

        assertFinds("size(value.items.filter(i, i.sku == 'A')) == 1", 0);
        assertFinds("size(value.items.filter(i, i.sku.startsWith('A'))) == 0", 1);
        assertFinds("value.items.exists_one(i, i.n > 1)", 0, 1);
        assertFinds("value.items.exists_one(i, i.n.startsWith('2'))", 1);
        assertFinds("value.items.map(i, i.n > 2, i.n) == [3]", 1);
        assertFinds("'a' in value.items.map(i, i.sku.lowerAscii())", 0);
        assertFinds("'X' in [value.none.upperAscii(), value.s.upperAscii()]", 0);
        assertFinds("{'a': value.none + 1, 'b': value.s}.b == 'x'", 0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1 / value.n == 1 || value.none == 1",
                "value.none == 1 || int(value.s) == 7",
                "!(1 / value.n == 1 && value.none == 1)",
                "value.items.exists(i, 1 / i.n > 0)",
                "!value.items.all(i, 1 / i.n > 0)",
                "size(value.items.filter(i, 1 / i.n > 0)) == 0",
                "size(value.items.filter(i, key.id == 1)) == 0",
                "[key.id + 1] == [null]",
                "[1 / value.n] == [null]"
            })
    void aMissingFieldDoesNotHideAFailure(String expression) throws IOException {
        add(next("t").key(framed(9, hex("02"))).value(utf8("{\"n\":0,\"s\":\"x\",\"items\":[{},{\"n\":0},{}]}")));

        Found found = search(expression);

        assertThat(found.offsets()).isEmpty();
        assertThat(found.unjudged()).isOne();
    }

    @Test
    void aFailureThatCannotChangeTheAnswerIsNotCounted() throws IOException {
        addJson("{'n':0}");

        assertFinds("1 / value.n == 1 || value.n == 0", 0);
        assertFinds("!(1 / value.n == 1 && value.n == 1)", 0);
        assertFinds("value.none == 1 && 1 / value.n == 1");
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aMacroDoesNotCopyTheRecordForEachElement() throws IOException {
        addJson(IntStream.range(0, 50_000)
                .mapToObj(i -> "'k" + i + "':" + i)
                .collect(Collectors.joining(",", "{'all':[{'m':{", "}}]}")));

        assertFinds("value.all[0].m.exists(k, value.all[0].m[k] == 49999)", 0);
        assertFinds("value.all.exists(a, a.m.all(k, k in a.m && a.m[k] < size(a.m)))", 0);
    }

    @Test
    void listsAndObjectsWorkAsOperands() throws IOException {
        addJson("{'a':[[1],{'k':[null]}],'b':[[1.0],{'k':[null]}],'i':1.0,'s':'\uD83D\uDE00'}");

        assertFinds("value.a == value.b && value.a == [[1], {'k': [null]}] && [1] in value.b", 0);
        assertFinds("size(value.a + value.b) == 4 && (value.a + value.b)[2][0] == 1 && size(value.s) == 1", 0);
        assertFinds("type(value.a) == list && type(value) == map && dyn(value.a)[0] == [1]", 0);
        assertFinds("has(value.a[value.i].k) && value.a[0u] == [1]", 0);
        assertFinds("[1, 2].exists(timestamp, timestamp == 1)", 0);
        assertFinds("value.a.startsWith('x') || size(value.i) == 1");
        assertThat(search("value.a ? true : false").warnings())
                .singleElement()
                .asString()
                .contains("found: a list");
    }

    @Test
    void textThatSpellsTimesIsOrderedAsTimes() throws IOException {
        addJson(
                "{'at':'2026-12-25T09:00:00.5Z'}",
                "{'at':'2026-12-25T09:30:00+01:00'}",
                "{'at':'2026-12-25 10:00:00'}",
                "{'at':'2026-12-24T23:00:00-11:00'}");

        assertFinds("value.at > '2026-12-25T09:00:00Z'", 0, 2, 3);
        assertFinds("value.at > '2026-12-25T'", 0, 1);
    }

    @Test
    void aFieldOfKeysThatAreAllAbsentGetsAWarning() throws IOException {
        addJson("{'id':1}");

        assertThat(search("key.id == 1").warnings()).containsExactly("No record that was read has the field key.id.");
    }
}
