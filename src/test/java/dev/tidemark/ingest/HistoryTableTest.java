package dev.tidemark.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Captures of a dimension whose source loses or moves versions. */
class HistoryTableTest {
    private static final String YAML = """
            streams:
              sales: {time: at, columns: {item: integer, at: timestamp}}
            dimensions:
              prices:
                key: [item]
                valid_from: since
                valid_to: until
                capture: {table: prices%s}
                columns: {item: integer, price: integer, since: timestamp, until: timestamp, rev: integer}
            pipelines:
              priced: {from: sales, lookups: [{dimension: prices, select: [price]}]}
              spans: {from: prices}
            """;
    private static final String PRICED = "select item, at, price from tm_priced.enriched order by 1, 2";
    private static final String TRUTH = "select s.item, at, price from tidemark_in.sales as s"
            + " left join prices as p on p.item = s.item and since <= at and (at < until) is not false order by 1, 2";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private void open(String settings) {
        bench.rows("""
                create table prices (item bigint, price bigint, since timestamptz, until timestamptz, rev bigint default 1);
                insert into prices values (1, 10, '2026-01-01', '2026-01-05'), (1, 20, '2026-01-05', null),
                                          (2, 30, '2026-01-01', '2026-01-04'), (2, 40, '2026-01-04', null), (3, 50, '2026-01-01', null)""");
        bench.apply(YAML.formatted(settings));
        bench.rows("insert into tidemark_in.sales (item, at) select item, at from generate_series(1, 3) as item,"
                + " generate_series(timestamptz '2026-01-01', '2026-01-09', '1d') as at");
        bench.run();
    }

    private void moveOneVersionAndRemoveAnother() {
        bench.rows(
                "update prices set until = '2026-01-07' where price = 10; update prices set since = '2026-01-07' where price = 20;"
                        + " delete from prices where price = 40");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", cursor: rev, overlap: 0"})
    void movedAndRemovedVersionsAreReportedAndWithAMirrorWithdrawn(String cursor) {
        open(cursor);
        moveOneVersionAndRemoveAnother();
        assertThat(bench.tidemark("capture", "--full").succeeded().err())
                .contains("no longer has 2 versions", "mirror: true");

        bench.apply(YAML.formatted(cursor + ", mirror: true"));
        assertThat(bench.tidemark("capture", "--full").succeeded().err()).isEmpty();
        bench.run();

        assertThat(bench.rows(PRICED)).isEqualTo(bench.rows(TRUTH));
        assertThat(bench.rows("select item, price, _valid_from, _valid_to from tm_spans.timeline order by 1, 3"))
                .isEqualTo(bench.rows("select item, price, since, until from prices order by 1, 3"));
        assertThat(bench.rows("select distinct _cause from tm_priced.diff_events(1, 3)"))
                .containsExactly("dimension");
        assertThat(bench.tidemark("capture", "--full").out()).startsWith("Nothing is new");
        bench.tidemark("rerun", "1").succeeded();

        bench.rows("insert into prices values (2, 40, '2026-01-04', null)");
        bench.tidemark("capture", "--full").succeeded();
        bench.run();
        assertThat(bench.rows(PRICED)).isEqualTo(bench.rows(TRUTH));
    }

    @Test
    void aSourceThatIsSuddenlyEmptyDrawsAWarning() {
        open(", mirror: true");
        bench.rows("truncate prices");

        assertThat(bench.run().err()).contains("has lost all 5 versions stored in prices");
    }

    @Test
    void aTableOfCurrentValuesThatLosesMostOfItsKeysDrawsAWarning() {
        bench.rows("create table shops as select generate_series(1, 4) as id");
        bench.apply(
                "dimensions: {d: {key: [id], deleted: gone, capture: {table: shops}, columns: {id: integer, gone: boolean}}}");
        bench.tidemark("capture").succeeded();
        bench.rows("delete from shops where id = 1");
        assertThat(bench.tidemark("capture").succeeded().err()).isEmpty();

        bench.rows("delete from shops where id < 4");

        assertThat(bench.tidemark("capture").succeeded().err()).contains("has lost 2 of 3 versions");
    }

    @Test
    void aMirrorStillRefusesAVersionThatEndsBeforeItBegins() {
        open(", mirror: true");
        bench.apply(YAML.formatted(", mirror: true") + "# Applied again.");

        assertThatThrownBy(() -> bench.rows(
                        "insert into tidemark_in.prices (item, since, until) values (1, now(), now() - interval '1s')"))
                .hasMessageContaining("check constraint");
    }
}
