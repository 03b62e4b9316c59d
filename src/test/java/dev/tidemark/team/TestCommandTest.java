package dev.tidemark.team;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;

class TestCommandTest {
    @TempDir
    Path folder;

    /** No database of the user's is needed, or looked at. */
    private Reply test(String yaml, String... options) throws IOException {
        String file = Files.writeString(folder.resolve("tidemark.yaml"), yaml).toString();
        return Reply.of(
                Map.of("TIDEMARK_DB", "no URL"),
                new byte[0],
                Stream.concat(Stream.of("test", file), Stream.of(options)).toArray(String[]::new));
    }

    @Test
    void eachTestStartsEmptyAndAFailureShowsItsRows() throws Exception {
        Files.writeString(folder.resolve("shops.csv"), "shop,city,owner\na,Oslo,o\n");
        Files.writeString(folder.resolve("monthly.csv"), "window_start,revenue\n2026-03-01T00:00Z,5.00\n");
        Files.writeString(folder.resolve("cities.csv"), "city\nOslo\n\nOslo\n");
        Files.writeString(folder.resolve("blank.csv"), "shop,city\n\"\",\n\n");
        Path report = folder.resolve("report.xml");

        Reply reply = test(Shop.YAML + """
            checks: {none_late: {kind: late, max: 0, severity: block}}
        tests:
          in_any_order:
            given:
              shops: shops.csv
              orders: &orders
                - {order_id: 1, shop: a, amount: 5, placed_at: 2026-03-03T10:00Z}
                - {order_id: 2, shop: b, amount: 7, placed_at: 2026-03-04T10:00Z}
                - {order_id: 3, shop: a, amount: 9, placed_at: 2026-03-03T11:00Z}
            expect:
              revenue.windows: [{orders: 1, revenue: 7}, {city: Oslo, orders: 1, revenue: 5.0}]
              monthly.windows: monthly.csv
              counts.checks: [{name: none_late, passed: false}]
              counts.rejects: [{_seq: 4, _reason: late}]
              revenue.enriched: cities.csv
          nothing_is_left_over:
            given: [{orders: [{order_id: 1, shop: "", amount: 1, placed_at: 2026-01-01T00:00Z}]}, {shops: shops.csv}]
            finish: true
            expect: {monthly.windows: [{revenue: 1, _status: closed}], revenue.enriched: blank.csv, revenue.trace: [{_seq: 1}]}
          "counts <each> row":
            given: {orders: *orders}
            expect: {counts.windows: [{orders: 1}, {orders: 2}], counts.rejects: []}
        """, "--junit", report.toString()).exited(1);

        assertThat(reply.out())
                .contains(
                        "passed  in_any_order\npassed  nothing_is_left_over\nfailed  counts <each> row (",
                        "tidemark.yaml:48)",
                        "counts.windows: 1 row missing, 1 surplus\n          missing  orders=2\n          surplus  orders=1\n",
                        "counts.rejects: 0 rows missing, 1 surplus",
                        "3 tests: 2 passed, 1 failed.");
        Element suite = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(report.toFile())
                .getDocumentElement();
        assertThat(suite.getAttribute("tests") + " " + suite.getAttribute("failures"))
                .isEqualTo("3 1");
        Element failure = (Element) suite.getElementsByTagName("failure").item(0);
        assertThat(((Element) failure.getParentNode()).getAttribute("name")).isEqualTo("counts <each> row");
        assertThat(failure.getTextContent()).contains("missing  orders=2");
    }

    @Test
    void aTestThatCannotRunIsAnErrorAndTheOthersGoOn() throws IOException {
        Path setup = Files.writeString(
                folder.resolve("setup.sql"), "create function twice(bigint) returns bigint immutable return $1 * 2");

        Reply reply = test("""
        streams:
          ticks: {time: at, zone: Asia/Tokyo, capture: {table: absent, database_env: ABSENT, cursor: n, overlap: 0}, columns: {at: timestamp, n: integer, tags: json}}
        pipelines:
          all: {from: ticks, webhook: {env: ABSENT}, window: {type: tumbling, size: 1h}, late: {allowed: 0s}, aggregates: {doubled: list(twice(n))}}
        tests:
          bad_value: {given: {ticks: [{at: soon}]}, expect: {all.windows: []}}
          no_file: {given: {ticks: absent.csv}, expect: {all.windows: []}}
          bad_expectation: {given: {}, expect: {all.windows: [{window_start: never}]}}
          good:
            given: {ticks: [{at: 2026-03-03 09:00, n: 2, tags: {a: [1, "it's"]}}]}
            expect: {all.windows: [{window_start: 2026-03-03T00:00Z, doubled: [4]}], all.enriched: [{tags: {a: [1, "it's"]}}]}
        """, "--setup", setup.toString()).exited(2);

        assertThat(reply.out())
                .contains(
                        "A row given for ticks is wrong",
                        "absent.csv",
                        "A row expected of all.windows is wrong",
                        "passed  good",
                        "1 passed, 0 failed, 3 could not be run.");
    }

    @Test
    void mistakesInTestsAreReportedByLine() throws IOException {
        String plain = Shop.YAML.replace("    where: amount > 0\n", "");

        test(Shop.YAML.replace("amount > 0", "net(amount) > 0"))
                .failed(2, "function net(numeric) does not exist", "--setup");
        test(plain).failed(2, "has no tests");
        test(plain + """
        tests:
          a: {given: {order: []}, expect: {revenue.windows: [{citty: Oslo}]}}
          b: {given: {}, expect: {}}
        """)
                .failed(
                        2,
                        "tidemark.yaml:29: unknown input 'order'. Did you mean 'orders'?",
                        "Did you mean 'city'?",
                        "tidemark.yaml:30: a test must expect something");
        test(plain + "tests: {first: {given: {}, expect: {counts.windows: []}}}", "--only", "frist")
                .failed(2, "Did you mean 'first'?");
    }
}
