package dev.tidemark.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TextFilesTest {
    private static final String COLUMNS = "order_id: text, city: text, fee: decimal";
    private static final String CLEAN = "order_id,city,fee\n007,北京,1234.5\nNA,\"تهران, ایران\",\n";
    private static final List<String> EXPECTED = List.of("007|北京|1234.5", "NA|تهران, ایران|∅");

    static Stream<String> ordinaryFiles() {
        return Stream.of(
                CLEAN,
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.strip(),
                "Orders, January\n\n# Exported: 2026-01-31\n" + CLEAN + ",,\n  \n\n",
                CLEAN.replace("\nNA", "\n\n\uFEFForder_id,city,fee\nNA"),
                "sep=;\nOrder ID;City;FEE\n007;北京;1.234,5\nNA;تهران, ایران;NULL\n",
                "fee\tremarks\torderId \tcity\n1 234,50\tx\t007\t北京\n\ty\tNA\tتهران, ایران\n",
                "order_id|city|fee|\n007|北京|1,234.5|\nNA|تهران, ایران||\n",
                "order_id,city,fee\n007,北京,1234.5,\nNA,\"تهران, ایران\",,\n",
                "order_id, city, fee\n007,  北京 , 1234.5\nNA, \"تهران, ایران\", \n",
                ",order_id,city,fee\n0,007,北京,1234.5\n1,NA,\"تهران, ایران\",nan\n",
                "{\"order_id\":\"007\",\"city\":\"北京\",\"fee\":1.2345e3}\r\n\n{\"City\":\"تهران, ایران\",\"order_id\":\"NA\"}",
                """
                [
                  {"order_id": "007", "city": "\\u5317\\u4eac", "fee": "1234.5", "more": {"fee": 1}},
                  {"order_id": "NA", "city": "تهران, ایران", "fee": NaN},
                ]""",
                "{\n\"order_id\": \"007\", \"city\": \"北京\", \"fee\": 1234.5\n}\n{\"order_id\": \"NA\", \"city\": \"تهران, ایران\"}");
    }

    @ParameterizedTest
    @MethodSource("ordinaryFiles")
    void anOrdinaryFileReadsAsACleanOneInEachUnicodeEncoding(String text) {
        Input input = Reading.input(COLUMNS, "");
        for (String encoding : List.of("UTF-8", "UTF-16LE", "UTF-16BE")) {
            for (String mark : List.of("", "\uFEFF")) {
                assertThat(Reading.rows(input, (mark + text).getBytes(Charset.forName(encoding))))
                        .as(encoding)
                        .isEqualTo(EXPECTED);
            }
        }
    }

    @Test
    void quotesKeepSpacesLineBreaksAndQuotes() {
        assertThat(Reading.rows("a: text, b: text", "a,b\n\" x \",\"1\r\n\"\"2\"\"\"\n5\" disk,\"\"\n"))
                .containsExactly(" x |1\r\n\"2\"", "5\" disk|∅");
    }

    @Test
    void aRowOfAnotherWidthIsBadEvenIfItsExtraCellIsEmpty() {
        assertThat(Reading.rows("a: text, b: text, c: text", "a,b,c\n1,Smith, J,\n2,\"x\ny\",z\n3,x\n"))
                .containsExactly(
                        "2: [the row has 4 cells, not 3. A value that holds the separator needs quotes]",
                        "2|x\ny|z",
                        "5: [the row has 2 cells, not 3]");
    }

    @Test
    void rowsAboveTheHeaderAreNotTakenForATitle() {
        assertThat(Reading.rows(COLUMNS, "a,Oslo,1\norder_id,city,fee\nz,Rome,2\n"))
                .containsExactly("1: [the row is above the header, which is on line 2]", "z|Rome|2");
    }

    @Test
    void aLegacyEncodingIsAskedForWithItsLineAndReadOnceNamed() {
        byte[] file =
                ("order_id,city,fee\n" + "a,Oslo,1\n".repeat(20_000) + "b,北京,2\n").getBytes(Charset.forName("GBK"));

        assertThatThrownBy(() -> Reading.rows(Reading.input(COLUMNS, ""), file))
                .hasMessageContainingAll("file:20002", "--encoding", "gb18030 reads '北京'");
        assertThat(Reading.rows(Reading.input(COLUMNS, "file: {encoding: gb18030}"), file))
                .endsWith("b|北京|2");
    }

    @Test
    void aBrokenJsonLineIsOneBadRow() {
        assertThat(Reading.rows("a: integer, j: json", """
                        {"a": 9007199254740993, "j": "x"}
                        {"a": 2, "j":
                        [3]
                        {"a": 4, "a": 5}
                        {"a": 6, "j": {"n": 0.10000000000000000001}}
                        """))
                .satisfiesExactly(
                        row -> assertThat(row).isEqualTo("9007199254740993|\"x\""),
                        row -> assertThat(row).startsWith("2: [the line is not JSON"),
                        row -> assertThat(row).startsWith("3: [the row is not an object"),
                        row -> assertThat(row).contains("4: ", "could each be the column a"),
                        row -> assertThat(row).isEqualTo("6|{\"n\":0.10000000000000000001}"));
    }

    static Stream<Arguments> refusedFiles() {
        String header = "order_id,city,fee\n";
        return Stream.of(
                Arguments.of("is empty", " \n"),
                Arguments.of("has no column 'fee'", "order_id,city,price\na,b,1\n"),
                Arguments.of("could each be the column fee", "order_id,city,fee,fee\na,b,1,2\n"),
                Arguments.of("file:3: a quote is opened and never closed", header + "a,b,1\nc,\"d,2\ne,f,3\n"),
                Arguments.of("file:2: a quoted value goes on", header + "a,\"b\"c,1\n"),
                Arguments.of("file:2: the row is over the limit of 8,000,000", header + "x".repeat(9_000_000)),
                Arguments.of("limit of 16,384 cells", header + "a,".repeat(20_000)),
                Arguments.of("nested more than 200 deep", "[{\"city\": " + "[".repeat(5000)),
                Arguments.of("file:2: the file is not JSON", "[{\"order_id\": \"a\"},\n{\"order_id\": "),
                Arguments.of("rows under the key 'data'", "{\"page\": 1, \"data\": [{\"order_id\": \"a\"}]}"),
                Arguments.of("is not text", "\u0001\u0002\u0003".repeat(50)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("refusedFiles")
    void aFileThatCannotBeTrustedIsRefusedWithItsCause(String cause, String text) {
        assertThatThrownBy(() -> Reading.rows(COLUMNS, text))
                .isInstanceOf(TidemarkException.class)
                .hasMessageContaining(cause);
    }
}
