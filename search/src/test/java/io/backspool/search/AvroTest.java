package io.backspool.search;

import static io.backspool.search.Encoders.avro;
import static io.backspool.search.Encoders.avroSchema;
import static io.backspool.search.Encoders.record;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AvroTest extends SearchFixture {
    private static final Schema PAYMENT = avroSchema("""
            {'type':'record','name':'Payment','fields':[
              {'name':'customer_id','type':'string'},
              {'name':'amount','type':{'type':'bytes','logicalType':'decimal','precision':30,'scale':2}},
              {'name':'status','type':{'type':'enum','name':'Status','symbols':['OK','FAILED']}},
              {'name':'note','type':['null','string','long']},
              {'name':'items','type':{'type':'array','items':{'type':'record','name':'Item','fields':[
                {'name':'sku','type':'string'},{'name':'weight','type':'float'}]}}},
              {'name':'tags','type':{'type':'map','values':['null','int']}}]}""");

    private static Object payment(String customer, String amount, String status, Object note) {
        Schema item = PAYMENT.getField("items").schema().getElementType();
        return record(
                PAYMENT,
                customer,
                new BigDecimal(amount),
                new GenericData.EnumSymbol(PAYMENT.getField("status").schema(), status),
                note,
                List.of(record(item, "kettle-" + customer, 9.99f), record(item, "lamp", 1f)),
                Map.of("tries", 2));
    }

    @Test
    void aRecordDecodesWithItsUnionsUnwrappedAndItsNumbersExact() throws Exception {
        register(1, "t-value", "AVRO", PAYMENT.toString());
        Object payment = payment("c1", "12345678901234567890.10", "FAILED", Long.MAX_VALUE);
        String expected = "{'customer_id':'c1','amount':12345678901234567890.10,'status':'FAILED',"
                + "'note':9223372036854775807,'items':[{'sku':'kettle-c1','weight':9.99},{'sku':'lamp','weight':1.0}],"
                + "'tags':{'tries':2}}";

        assertThat(decoded(add("t", framed(1, avro(PAYMENT, payment))))).isEqualTo(expected);
        assertThat(decoded(add("t", framed(1, Encoders.blockedAvro(PAYMENT, payment)))))
                .isEqualTo(expected);
    }

    @Test
    void everyKindOfFieldCanBeSearched() throws Exception {
        register(1, "t-value", "AVRO", PAYMENT.toString());
        add("t", framed(1, avro(PAYMENT, payment("c1", "1000.00", "OK", null))));
        add("t", framed(1, avro(PAYMENT, payment("c2", "1000.01", "FAILED", "late"))));
        add("t", framed(1, avro(PAYMENT, payment("c3", "12345678901234567890.10", "OK", 7L))));

        assertFinds("value.status == 'FAILED'", 1);
        assertFinds("value.amount > 1000", 1, 2);
        assertFinds("value.amount == 1000.01", 1);
        assertFinds("value.amount == 12345678901234567890.10", 2);
        assertFinds("value.amount == 12345678901234567890.11");
        assertFinds("string(value).contains('\"amount\":1000.01,\"status\":\"FAILED\"')", 1);
        assertFinds("value.note == null", 0);
        assertFinds("has(value.note)", 1, 2);
        assertFinds("value.items.exists(i, i.sku == 'kettle-c2' && i.weight == 9.99)", 1);
        assertFinds("value.items[0].sku.endsWith('3') && value.tags['tries'] == 2", 2);
    }

    static Stream<Arguments> logicalTypes() {
        Instant time = Instant.parse("2026-12-25T09:00:00.123Z");
        UUID id = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");
        return Stream.of(
                Arguments.of("'int','logicalType':'date'", LocalDate.of(1969, 12, 31), "'1969-12-31'"),
                Arguments.of("'int','logicalType':'time-millis'", LocalTime.of(9, 30), "'09:30:00'"),
                Arguments.of("'long','logicalType':'time-micros'", LocalTime.of(9, 30, 1, 5000), "'09:30:01.000005'"),
                Arguments.of("'long','logicalType':'timestamp-millis'", time, "'2026-12-25T09:00:00.123Z'"),
                Arguments.of(
                        "'long','logicalType':'timestamp-micros'",
                        Instant.EPOCH.minusNanos(1000),
                        "'1969-12-31T23:59:59.999999Z'"),
                Arguments.of(
                        "'long','logicalType':'timestamp-nanos'",
                        time.plusNanos(1),
                        "'2026-12-25T09:00:00.123000001Z'"),
                Arguments.of(
                        "'long','logicalType':'local-timestamp-millis'",
                        LocalDateTime.of(2026, 12, 25, 9, 0),
                        "'2026-12-25T09:00:00'"),
                Arguments.of("'string','logicalType':'uuid'", id, "'" + id + "'"),
                Arguments.of("'fixed','name':'U','size':16,'logicalType':'uuid'", id, "'" + id + "'"),
                Arguments.of(
                        "'fixed','name':'D','size':8,'logicalType':'decimal','precision':9,'scale':3",
                        new BigDecimal("-0.050"),
                        "-0.050"),
                Arguments.of("'bytes','logicalType':'big-decimal'", new BigDecimal("1.23456"), "1.23456"),
                Arguments.of("'long','logicalType':'made-up'", 5L, "5"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("logicalTypes")
    void aLogicalTypeIsFoundByWhatIsPrintedForIt(String type, Object datum, String printed) throws Exception {
        Schema schema = avroSchema("{'type':'record','name':'R','fields':[{'name':'f','type':{'type':" + type + "}}]}");
        register(1, "t-value", "AVRO", schema.toString());

        assertThat(decoded(add("t", framed(1, avro(schema, record(schema, datum))))))
                .isEqualTo("{'f':" + printed + "}");
        assertFinds("value.f == " + printed, 0);
        assertFinds("value.f != " + printed);
    }

    @Test
    void eachRecordDecodesByItsOwnVersionWithItsReferences() throws Exception {
        String money =
                "{\"type\":\"record\",\"name\":\"shop.Money\",\"fields\":[{\"name\":\"cents\",\"type\":\"long\"}]}";
        String price =
                "{\"type\":\"record\",\"name\":\"shop.Price\",\"fields\":[{\"name\":\"net\",\"type\":\"Money\"}]}";
        String second =
                "{\"type\":\"record\",\"name\":\"shop.Order\",\"fields\":[{\"name\":\"price\",\"type\":\"Price\"},"
                        + "{\"name\":\"tip\",\"type\":\"Money\"},{\"name\":\"id\",\"type\":\"string\"}]}";
        Schema first = avroSchema("{'type':'record','name':'shop.Order','fields':[{'name':'id','type':'string'}]}");
        Schema.Parser parser = new Schema.Parser();
        Schema moneys = parser.parse(money);
        Schema prices = parser.parse(price);
        Schema orders = parser.parse(second);
        register(1, "t-value", "AVRO", first.toString());
        register(2, "money", "AVRO", money);
        register(3, "price", "AVRO", price, "shop.Money", "money");
        register(4, "t-value", "AVRO", second, "shop.Price", "price", "shop.Money", "money");
        add("t", framed(1, avro(first, record(first, "o1"))));
        add("t", framed(4, avro(orders, record(orders, record(prices, record(moneys, 5L)), record(moneys, 1L), "o1"))));

        assertFinds("value.id == 'o1'", 0, 1);
        assertFinds("value.price.net.cents == 5", 1);
    }

    @Test
    void framedKeysCanBeTyped() throws Exception {
        Schema text = Schema.create(Schema.Type.STRING);
        register(1, "t-key", "AVRO", "\"string\"");
        register(2, "t-value", "AVRO", "\"bytes\"");
        add(next("t").key(framed(1, avro(text, "cust-0041"))));
        add(next("t").key(framed(1, avro(text, "cust-0042"))).value(framed(2, hex("01ff"))));

        assertFinds("key == 'cust-0042'", 1);
        assertFinds("value == b'\\x01\\xff'", 1);
    }

    @Test
    void unframedRecordsTakeASchemaFileAsItIsSaved() throws Exception {
        Path file = Files.writeString(
                dir.resolve("payment.avsc"), "\uFEFF" + PAYMENT.toString().replace(",", ",\r\n"));
        add("t", avro(PAYMENT, payment("c1", "1.00", "OK", null)));
        add("t", framed(1, avro(PAYMENT, payment("c1", "1.00", "OK", null))));

        Found found = search("value.customer_id == 'c1'", decoder().valueFormat(DataFormat.parse("avro:" + file)), "t");

        assertThat(found.offsets()).containsExactly(0L);
        assertThat(found.warnings()).singleElement().asString().contains("offset 1", "registry's framing");
    }

    @Test
    void aRecordThatIsCutOrTooLongIsUndecodableWhateverIsAskedOfIt() throws Exception {
        register(1, "t-value", "AVRO", PAYMENT.toString());
        byte[] whole = framed(1, avro(PAYMENT, payment("c1", "1.00", "OK", "x")));
        for (int length = 5; length <= whole.length + 1; length++) {
            add("t", Arrays.copyOf(whole, length));
        }

        assertThat(search("value.customer_id == 'c1'").offsets()).containsExactly(whole.length - 5L);
        assertThat(search("value.customer_id == 'nobody'").unjudged()).isEqualTo(whole.length - 4);
    }

    @Test
    void connectsDecimalsAreNumbersWhateverTheirScale() throws Exception {
        for (int scale : new int[] {127, -2}) {
            Schema row = avroSchema("""
                    {'type':'record','name':'Row','fields':[{'name':'n','type':{'type':'bytes','scale':%d,
                      'precision':64,'connect.version':1,'connect.parameters':{'scale':'%d'},
                      'connect.name':'org.apache.kafka.connect.data.Decimal','logicalType':'decimal'}}]}""".formatted(scale, scale));
            register(scale + 10, "t-value", "AVRO", row.toString());
            byte[] unscaled =
                    new BigDecimal(1200).setScale(scale).unscaledValue().toByteArray();
            add("t", framed(scale + 10, avro(row, record(row, ByteBuffer.wrap(unscaled)))));
        }

        assertFinds("value.n == 1200", 0, 1);
    }
}
