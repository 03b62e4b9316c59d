package dev.tidemark.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Small files in the shapes that other systems export, each with its right answer. */
class ExportsTest {
    private static final String ORDERS = """
            streams:
              orders:
                time: placed_at
                columns: {order_id: integer, customer_id: integer, sku: text, country: text, placed_at: timestamp}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    private static String export(String name) {
        return "src/test/resources/exports/" + name;
    }

    private Reply load(String input, String file) {
        return bench.tidemark("load", input, export(file));
    }

    private String lookedUp(String pipeline, String column) {
        return bench.value("select string_agg(coalesce(%s::text, 'NULL'), ' ' order by order_id) from tm_%s.enriched"
                .formatted(column, pipeline));
    }

    private void applyDimension(String dimension, String lookup) {
        bench.apply(ORDERS + "dimensions:\n  d: " + dimension
                + "\npipelines:\n  p: {from: orders, lookups: [{dimension: d, " + lookup + "}]}");
        load("orders", "orders.csv").succeeded();
    }

    private void draft(String files) {
        Drafting.follow(
                bench,
                Drafting.init(
                        bench,
                        Stream.of(files.split(" ")).map(ExportsTest::export).toArray(String[]::new)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            plans_far_end.csv                    | plan    | basic basic plus basic basic
            plans_inclusive.csv                  | plan    | basic basic plus trial plus
            regions_first.csv regions_second.csv | region  | north north south NULL NULL
            prices_by_country.csv                | price   | 10 12 11 5 6
            customer_changes.csv                 | city    | Oslo Oslo Bergen Rome NULL
            customer_envelopes.jsonl             | city    | Oslo Oslo Bergen NULL NULL
            daily_snapshots.csv                  | p       | NULL NULL NULL 21 21
            rates.csv                            | usd     | 1.07 1.08 1.08 1.08 1.08
            dbt_snapshot.csv                     | tier    | bronze bronze gold silver NULL
            kimball_customers.csv                | segment | retail retail trade retail NULL
            contracts_zero_dates.csv             | rate    | 10 10 12 20 20
            two_digit_years.csv                  | region  | north north north west west
            """)
    void theDraftOfAHistoryTableGivesTheRightAnswerUnedited(String files, String column, String expected) {
        draft("orders.csv " + files);

        assertThat(lookedUp("orders_per_day", column)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nested_orders.jsonl | nested_orders_per_minute | e1 2024-05-05 12:00:00+00, e2 2024-05-05 13:00:00+00
            tracks.jsonl        | tracks_per_minute        | m1 2024-05-21 00:08:59+00, m2 2024-05-21 00:10:00+00
            date_and_time.csv   | date_and_time_per_hour   | 2020-05-22 00:00:00+00, 2020-05-22 09:05:00+00, 2020-05-22 17:10:00+00
            no_header.csv       | no_header_per_minute     | 2023-10-27 00:00:00+00, 2023-10-27 01:00:00+00, 2023-10-27 02:00:00+00
            """)
    void theDraftOfAnEventExportFindsTheIdAndTheTime(String file, String pipeline, String expected) {
        draft(file);

        assertThat(bench.value(
                        "select string_agg(concat_ws(' ', _event_id, _event_time at time zone 'UTC' || '+00'), ', ' order by _arrival_index) from tm_"
                                + pipeline + ".trace"))
                .isEqualTo(expected);
    }

    @Test
    void aTracksArrivalIsWhenItWasReceivedAndItsNestedSkuIsMatched() {
        Drafting.follow(
                bench,
                Drafting.init(
                        bench, export("tracks.jsonl"), bench.file("products.csv", "sku,colour\nA1,red\nB2,blue\n")));

        assertThat(bench.rows("select colour from tm_tracks_per_minute.enriched order by message_id"))
                .containsExactly("red", "blue");
        assertThat(bench.rows("select distinct _arrived_at = received_at from tidemark_in.tracks"))
                .containsExactly("t");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            customer_envelopes.jsonl | customer_envelopes | id, city | 1 Oslo 05-01 05-10, 1 Bergen 05-10 05-20
            daily_snapshots.csv      | daily_snapshots    | sku, p   | A1 20 05-01 05-03, A1 21 05-03 05-04, B2 21 05-04
            """)
    void aDraftedDimensionHasTheRightTimeline(String file, String name, String columns, String expected)
            throws IOException {
        draft(file);
        bench.apply(Files.readString(Drafting.output(bench)) + "pipelines: {spans: {from: " + name + "}}");
        bench.run();

        assertThat(
                        bench.value(
                                "select string_agg(concat_ws(' ', " + columns
                                        + ", to_char(_valid_from at time zone 'UTC', 'MM-DD'), to_char(_valid_to at time zone 'UTC', 'MM-DD')), ', ' order by _valid_from) from tm_spans.timeline"))
                .isEqualTo(expected);
    }

    @Test
    void anEndInTheYear9999IsOpen() {
        applyDimension(
                "{key: customer_id, valid_from: valid_from, valid_to: valid_to,"
                        + " columns: {customer_id: integer, plan: text, valid_from: timestamp, valid_to: timestamp}}",
                "at: latest, select: plan");

        assertThat(load("d", "plans_far_end.csv").succeeded().err()).isEmpty();
        bench.run();

        assertThat(lookedUp("p", "plan")).isEqualTo("plus plus plus basic basic");
    }

    @Test
    void endsThatSeemInclusiveAreWarnedOfAndCanBeDeclaredWithoutANewLoad() {
        String plans = "{key: customer_id, valid_from: valid_from, valid_to: valid_to, %s"
                + " columns: {customer_id: integer, plan: text, valid_from: date, valid_to: date}}";
        applyDimension(plans.formatted(""), "select: plan");
        assertThat(load("d", "plans_inclusive.csv").succeeded().err())
                .contains("end one day before", "inclusive_end: day");
        bench.run();
        assertThat(lookedUp("p", "plan")).isEqualTo("basic NULL plus NULL plus");

        applyDimension(plans.formatted("inclusive_end: day,"), "select: plan");
        bench.run();

        assertThat(lookedUp("p", "plan")).isEqualTo("basic basic plus trial plus");
        assertThat(bench.rows("select _cause from tm_p.diff_events(1, 2)")).containsExactly("definition", "definition");
        bench.tidemark("rerun", "1").succeeded();
    }

    @Test
    void rowsThatShareAKeyAndAStartAreWarnedOf() {
        applyDimension(
                "{key: sku, valid_from: valid_from, columns: {sku: text, price: integer, valid_from: date}}",
                "select: price");

        assertThat(load("d", "prices_by_country.csv").succeeded().err())
                .contains("share a key and a start but differ: 2 cases", "(A1)");
    }

    private void applyTimes(String column, String settings) {
        bench.apply("streams:\n  s: {time: at, " + settings + " columns: {at: " + column + "}}");
    }

    private List<String> storedTimes() {
        return bench.rows("select at at time zone 'UTC' from tidemark_in.s order by _seq");
    }

    @Test
    void aFileWithoutAHeaderIsReadInTheOrderOfTheColumns() {
        bench.apply(
                "streams:\n  s: {time: at, columns: {at: {type: timestamp, format: epoch_ms}, open: decimal, close: decimal, volume: decimal}}");
        load("s", "no_header.csv").failed(2, "--no-header");

        bench.tidemark("load", "s", export("no_header.csv"), "--no-header").succeeded();

        assertThat(bench.rows("select open, volume from tidemark_in.s order by _seq"))
                .containsExactly("34151.66|908.2", "34015.27|1439.6", "33848.47|1054.3");
    }

    @ParameterizedTest
    @CsvSource({"UTC, 4", "Asia/Kolkata, 5", "Europe/London, 5", "Asia/Shanghai, 5"})
    void zoneLettersAreReadRightlyOrRefused(String zone, int settled) {
        bench.apply("streams:\n  s: {time: at, zone: " + zone
                + ", columns: {right: timestamp, at: {type: timestamp, format: EEE MMM dd HH:mm:ss z yyyy}}}");
        load("s", "zone_letters.csv").failed(2, "ambiguous zone", "+01:00 in", "'zone'");

        bench.tidemark("load", "s", export("zone_letters.csv"), "--quarantine").succeeded();

        assertThat(bench.rows("select \"right\" = at from tidemark_in.s"))
                .hasSize(settled)
                .containsOnly("t");
    }

    @Test
    void localTimesThatOccurTwiceOrNeverAreCounted() {
        applyTimes("timestamp", "zone: America/Toronto,");

        assertThat(load("s", "repeated_hour.csv").succeeded().err()).contains("4 local times that occur twice");
        assertThat(bench.load("s", "at\n2025-03-09 02:30:00\n2025-11-02 01:15:00-05:00\n")
                        .err())
                .contains("1 local time that does not occur")
                .doesNotContain("twice");
    }

    @Test
    void theRarerSpellingsOfATimeAreRead() {
        applyTimes("{type: timestamp, format: epoch_ns}", "");

        load("s", "time_spellings.csv").succeeded();

        assertThat(storedTimes())
                .containsExactly(
                        "2024-05-21 00:00:00",
                        "2016-12-31 23:59:59.999999",
                        "2024-05-21 00:00:00.123456",
                        "2024-05-21 08:00:00");
    }

    @Test
    void twoDigitYearsFollowThePivotOrAreWarnedOf() {
        applyTimes("{type: timestamp, header: since, format: dd-MMM-yy}", "");
        assertThat(load("s", "two_digit_years.csv").succeeded().err()).contains("two-digit years", "2098", "'pivot'");

        applyTimes("{type: timestamp, header: since, format: dd-MMM-yy, pivot: 1950}", "");

        assertThat(bench.tidemark("load", "s", export("two_digit_years.csv"), "--again")
                        .succeeded()
                        .err())
                .isEmpty();
        assertThat(storedTimes()).endsWith("1998-11-14 00:00:00", "2022-11-14 00:00:00");
    }
}
