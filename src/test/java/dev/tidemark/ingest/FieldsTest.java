package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.definition.Input;
import org.junit.jupiter.api.Test;

/** Where in a file a column finds its value, and its unit. */
class FieldsTest {
    @Test
    void theFirstPathWithAValueCounts() {
        assertThat(Reading.rows(
                        "id: {type: integer, path: [after.id, before.id]}, city: {type: text, path: after.city}", """
                        null
                        {"before": null, "after": {"id": 1, "city": "Oslo"}}
                        {"before": {"id": 2, "city": "Rome"}, "after": null}
                        null
                        {"before": {"id": 3}, "after": "{\\"id\\": null, \\"city\\": \\"twice encoded\\"}"}
                        {"after": 5}
                        """))
                .containsExactly(
                        "1|Oslo", "2|∅", "3|twice encoded", "6: [column id is missing, and this column needs a value]");
    }

    @Test
    void aPathLeadsThroughArraysAndDottedKeysAndLosesNoDigit() {
        assertThat(Reading.rows(
                        "n: {type: decimal, path: 'a[1].n'}, m: {type: integer, path: a.0}, s: {type: json, path: 't.\"x.y\"'}, o: {type: json, path: a.1}",
                        "{\"a\": [7, {\"n\": 0.12345678901234567890123}], \"t\": {\"x.y\": \"12\"}}\n"))
                .containsExactly("0.12345678901234567890123|7|\"12\"|{\"n\":0.12345678901234567890123}");
    }

    @Test
    void aCsvFileMayHoldTheJsonInACellOrBeFlattened() {
        String columns = "k: text, sku: {type: text, path: properties.sku}";

        assertThat(Reading.rows(columns, "k,properties\na,\"{\"\"sku\"\": \"\"A1\"\"}\"\nb,NULL\nc,sku=A1\n"))
                .startsWith("a|A1", "b|∅")
                .last()
                .asString()
                .contains("'sku=A1' is not JSON");
        assertThat(Reading.rows(columns, "k,properties_sku\na,A1\n")).containsExactly("a|A1");
        assertThatThrownBy(() -> Reading.rows(columns, "k,sku\na,A1\n"))
                .hasMessageContaining("no column 'properties.sku'");
    }

    @Test
    void aNestedValueSettlesTheOrderOfDayAndMonth() {
        assertThat(Reading.rows(
                        "d: {type: date, path: a.d}",
                        "{\"a\": {\"d\": \"03/04/2026\"}}\n{\"a\": {\"d\": \"03/14/2026\"}}\n"))
                .containsExactly("2026-03-04", "2026-03-14");
    }

    @Test
    void aUnitInTheCellBeatsOneInTheHeader() {
        String columns = "k: text, voltage: {type: decimal, unit: mV}";

        assertThat(Reading.rows(columns, "Report\nk;Voltage [V]\na;1.234\nb;1,5 kV\n"))
                .containsExactly("a|1234000", "b|1500000");
        assertThat(Reading.rows(columns, "k,voltage (uV)\na,1500\n")).containsExactly("a|1.5");
        assertThat(Reading.rows(columns, "k,voltage (peak)\na,1\n"))
                .singleElement()
                .asString()
                .contains("unknown unit 'peak'");
        assertThat(Reading.rows(columns.replace("mV", "mV, default_unit: V"), "k,voltage (peak)\na,1\n"))
                .containsExactly("a|1000");
        assertThatThrownBy(() -> Reading.rows(columns, "k,voltage [V],voltage [mV]\na,1,1\n"))
                .hasMessageContaining("could each be");
    }

    @Test
    void aUnitMayBeInAColumnOfItsOwn() {
        String columns = "k: text, weight: {type: decimal, unit: g, unit_column: uom}";

        assertThat(Reading.rows(columns, "k,weight,uom\na,1.5,kg\nb,1,oz\nc,,\nd,1,\ne,1,m\n"))
                .containsExactly(
                        "a|1500",
                        "b|28.349523125",
                        "c|∅",
                        "5: [column weight: '1' has no unit, and none is in 'uom']",
                        "6: [column weight: '1' is in 'm', which does not convert to g]");
        assertThatThrownBy(() -> Reading.rows(columns, "k,weight\na,1\n")).hasMessageContaining("no column 'uom'");
        assertThat(Reading.rows(
                        "w: {type: integer, unit: g, path: w.value, unit_column: w.unit}",
                        "{\"w\": {\"value\": 2, \"unit\": \"kg\"}}"))
                .containsExactly("2000");
    }

    @Test
    void withoutAHeaderEachRowNeedsACellForEachColumn() {
        Input input = Reading.input("k: text, n: decimal", "file: {header: false}");

        assertThat(Reading.rows(input, "k;n\na;1,5\nb;2;3\nc;4\n".getBytes(UTF_8)))
                .satisfiesExactly(
                        row -> assertThat(row).isEqualTo("a|1.5"),
                        row -> assertThat(row).contains("3 cells, not 2, one for each declared column"),
                        row -> assertThat(row).isEqualTo("c|4"));
        assertThat(Reading.rows(input, "a;1,5\nb;2,5\n".getBytes(UTF_8))).containsExactly("a|1.5", "b|2.5");
        assertThat(Reading.rows(input, "sep=:\na:1\n".getBytes(UTF_8))).containsExactly("a|1");
        assertThat(Reading.rows(input, new byte[0])).isEmpty();
    }
}
