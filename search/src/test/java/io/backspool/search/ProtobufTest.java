package io.backspool.search;

import static io.backspool.search.Encoders.protobuf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Descriptors.FileDescriptor;
import io.backspool.model.ArchivedRecord;
import io.backspool.model.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ProtobufTest extends SearchFixture {
    private static final byte[] FIRST = {0};
    private static final String COMMON = """
            syntax = "proto3";
            package shop.common;
            message Device { string os = 1; repeated sint32 versions = 2; }
            """;
    private static final String LOGIN = """
            syntax = "proto3";
            package shop;
            import "common/device.proto";
            import "google/protobuf/any.proto";
            import "google/protobuf/duration.proto";
            import "google/protobuf/struct.proto";
            import "google/protobuf/timestamp.proto";
            import "google/protobuf/wrappers.proto";
            enum Outcome { UNKNOWN = 0; DENIED = 1; }
            message Login {
              string customer_id = 1;
              Outcome outcome = 2;
              common.Device device = 3;
              repeated common.Device earlier = 4;
              map<int32, common.Device> by_number = 5;
              oneof proof { string password_hash = 6; uint64 token = 7; }
              optional int32 tries = 8;
              map<string, int64> counts = 9;
            }
            message Known {
              map<string, string> labels = 7;
              google.protobuf.Timestamp at = 1;
              google.protobuf.Duration took = 2;
              google.protobuf.Int64Value count = 3;
              google.protobuf.Struct extra = 4;
              google.protobuf.Any detail = 5;
              message Numbers {
                double a = 1; float b = 2; int32 c = 3; int64 d = 4; uint32 e = 5; uint64 f = 6; sint64 g = 7;
                fixed32 h = 8; fixed64 i = 9; sfixed32 j = 10; sfixed64 k = 11; bool l = 12; bytes m = 13;
              }
            }
            """;

    private FileDescriptor file;

    @BeforeEach
    void compileAndRegister() throws Exception {
        Files.writeString(Files.createDirectories(dir.resolve("proto/common")).resolve("device.proto"), COMMON);
        Files.writeString(Files.createDirectories(dir.resolve("proto/events")).resolve("login.proto"), LOGIN);
        file = Encoders.protoFile(dir.resolve("proto"), "events/login.proto");
        register(1, "device", "PROTOBUF", COMMON);
        register(2, "t-value", "PROTOBUF", LOGIN, "common/device.proto", "device");
    }

    private ArchivedRecord login(String text) throws IOException {
        return add("t", framed(2, FIRST, protobuf(file, "Login", text)));
    }

    @Test
    void aMessageDecodesWithTheSchemasNamesAndDefaults() throws Exception {
        assertThat(decoded(login("""
                customer_id: 'c1' outcome: DENIED device { os: 'ios' versions: [-1, 2] } earlier { os: 'a' } earlier {}
                by_number { key: 0 value { os: 'b' } } token: 18446744073709551615 tries: 0 counts { key: 'n' value: 0 }""")))
                .isEqualTo("{'customer_id':'c1','outcome':'DENIED','device':{'os':'ios','versions':[-1,2]},"
                        + "'earlier':[{'os':'a','versions':[]},{'os':'','versions':[]}],"
                        + "'by_number':{'0':{'os':'b','versions':[]}},'tries':0,'counts':{'n':0},"
                        + "'token':18446744073709551615}");
        assertThat(decoded(login("")))
                .isEqualTo("{'customer_id':'','outcome':'UNKNOWN','earlier':[],'by_number':{},'counts':{}}");
    }

    @Test
    void whatIsNotOnTheWireIsFoundToo() throws Exception {
        login("customer_id: 'c1' outcome: DENIED password_hash: '' by_number { key: 5 value { os: 'ios' } }");
        login("customer_id: 'c2' token: 7 earlier { os: 'android' }");
        login("outcome: 9");

        assertFinds("value.outcome == 'DENIED'", 0);
        assertFinds("value.outcome == 'UNKNOWN'", 1);
        assertFinds("value.outcome == 9", 2);
        assertFinds("value.customer_id == ''", 2);
        assertFinds("has(value.password_hash)", 0);
        assertFinds("value.by_number[5].os == 'ios'", 0);
        assertFinds("value.earlier.exists(d, d.os == 'android')", 1);
    }

    @Test
    void indexesPickANestedMessageAndEveryScalarKeepsItsValue() throws Exception {
        byte[] numbers = protobuf(file, "Known.Numbers", """
                a: 0.1 b: 9.99 c: -1 d: -9223372036854775808 e: 4294967295 f: 9223372036854775808 g: -5
                h: 4294967295 i: 18446744073709551615 j: -2 k: -3 l: true m: '\\377'""");

        assertThat(decoded(add("t", framed(2, hex("04 02 00"), numbers))))
                .isEqualTo("{'a':0.1,'b':9.99,'c':-1,'d':-9223372036854775808,'e':4294967295,'f':9223372036854775808,"
                        + "'g':-5,'h':4294967295,'i':18446744073709551615,'j':-2,'k':-3,'l':true,'m':'/w=='}");
        assertThatThrownBy(() -> decoded(add("t", framed(2, hex("04 02 02"), numbers))))
                .hasMessageContaining("no message at the indexes [1, 1]");
    }

    @Test
    void wellKnownTypesAreThePlainValuesThatTheyStandFor() throws Exception {
        ArchivedRecord known = add("t", framed(2, hex("02 02"), protobuf(file, "Known", """
                at { seconds: 1798189200 nanos: 5000000 } took { seconds: 90 } count {}
                extra { fields { key: 'a' value { list_value { values { number_value: 1.5 } values { null_value: 0 } } } } }
                detail { [type.googleapis.com/shop.common.Device] { os: 'ios' } }""")));

        assertThat(decoded(known))
                .isEqualTo("{'labels':{},'at':'2026-12-25T09:00:00.005Z','took':'PT1M30S','count':0,"
                        + "'extra':{'a':[1.5,null]},"
                        + "'detail':{'@type':'type.googleapis.com/shop.common.Device','os':'ios','versions':[]}}");
        assertFinds("value.at > timestamp('2026-12-25T09:00:00Z') && value.took == duration('90s')", 0);
        assertFinds("value.extra.a[0] == 1.5 && value.detail.os == 'ios' && value.count == 0", 0);
    }

    @Test
    void concatenatedMessagesMergeAsProtobufMergesThem() throws Exception {
        byte[] first = protobuf(file, "Login", "customer_id: 'old' device { os: 'a' versions: 1 } password_hash: 'h'");
        byte[] second = protobuf(file, "Login", "customer_id: 'new' device { versions: 2 } token: 1");
        add("t", framed(2, FIRST, first, second));

        assertFinds("value.customer_id == 'new' && value.device.os == 'a' && value.device.versions == [1, 2]", 0);
        assertFinds("has(value.password_hash)");
    }

    @Test
    void whatARegistryHasBuiltInNeedsNoReference() throws Exception {
        register(3, "t-value", "PROTOBUF", """
                syntax = "proto3";
                import "confluent/meta.proto";
                import "confluent/type/decimal.proto";
                import "google/type/date.proto";
                message Row {
                  confluent.type.Decimal price = 1 [(confluent.field_meta) = { params: [{ key: "scale", value: "2" }] }];
                  google.type.Date day = 2;
                  repeated TagsEntry tags = 3;
                  message TagsEntry { option map_entry = true; string key = 1; string value = 2; }
                }""");

        assertThat(decoded(add("t", framed(3, FIRST, hex("0a06 0a0207cf 1802  1207 08ea0f 100c 1819  1a03 0a0161")))))
                .isEqualTo("{'price':19.99,'day':'2026-12-25','tags':{'a':''}}");
    }

    @Test
    void proto2HasGroupsAndDefaults() throws Exception {
        register(3, "t-value", "PROTOBUF", """
                message Old {
                  required int32 id = 1;
                  optional int32 priority = 2 [default = 5];
                  optional string name = 3;
                  repeated group Line = 4 { optional int32 n = 5; }
                }""");

        assertThat(decoded(add("t", framed(3, FIRST, hex("0801 23 2807 24")))))
                .isEqualTo("{'id':1,'priority':5,'line':[{'n':7}]}");
    }

    @Test
    void aHeaderCanNameTheSchemaByNumberOrGuid() throws Exception {
        Map<String, Object> entry = entry(2, "t-value", "PROTOBUF", LOGIN, "common/device.proto", "device");
        entry.put("guid", "00000000-0000-0001-0000-0000000000ff");
        register(entry);
        byte[] bare = protobuf(file, "Login", "outcome: DENIED");
        add(next("t").value(bare).header("__value_schema_id", hex("01 0000000000000001 00000000000000ff 00")));
        add(next("t").value(bare).header("__value_schema_id", framed(2, FIRST)));
        add(next("t").value(bare).header("__key_schema_id", framed(2, FIRST)));

        assertFinds("value.outcome == 'DENIED'", 0, 1);
    }

    @Test
    void unframedRecordsTakeAFileWhoseImportsAreFoundAboveIt() throws Exception {
        String format = "protobuf:" + dir.resolve("proto/events/login.proto");
        ArchivedRecord record = add("t", protobuf(file, "Login", "device { os: 'ios' }"));

        assertThat(shown(decoder()
                        .valueFormat(DataFormat.parse(format + "#Login"))
                        .value(record)))
                .contains("'device':{'os':'ios'");
        assertThatThrownBy(() -> decoder()
                        .valueFormat(DataFormat.parse(format + "#Numbers"))
                        .value(record))
                .hasMessageContaining("its field c has another type");
        assertThatThrownBy(() -> DataFormat.parse(format))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("shop.Login, shop.Known, shop.Known.Numbers");
        Files.delete(dir.resolve("proto/common/device.proto"));
        assertThatThrownBy(() -> DataFormat.parse(format + "#Login"))
                .hasMessageContaining("not found: common/device.proto");
    }

    @Test
    void theDefaultOfBytesKeepsItsEscapedBytes() throws Exception {
        register(1, "t-value", "PROTOBUF", "message V { optional bytes b = 1 [default = \"\\377\\\\n\"]; }");

        assertThat(decoded(add("t", framed(1, hex("00"))))).isEqualTo("{'b':'/1xu'}");
    }
}
