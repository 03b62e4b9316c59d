package dev.tidemark.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Workbench;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Work that once grew faster than the job. It is counted by the server, and not timed. */
class GrowingCostsTest {
    private static final String STREAM = """
            streams:
              s: {time: at, arrival: seen, columns: {v: integer, found: text, at: timestamp, seen: timestamp}}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void anInsertReadsNoEarlierEntryOfTheLedger() {
        bench.apply(STREAM);
        bench.rows("analyze tidemark_store.ledger");
        bench.rows("begin");
        bench.rows(
                "do 'begin for i in 1..500 loop insert into tidemark_in.s (at, seen) values (now(), now()); end loop; end'");

        assertThat(bench.value("""
                select sum(pg_stat_get_xact_tuples_returned(oid)) + sum(pg_stat_get_xact_blocks_fetched(oid)) < 500 * 25,
                       sum(pg_stat_get_xact_tuples_inserted(oid))
                from pg_class where relname like 'ledger%' and relnamespace = 'tidemark_store'::regnamespace""")).isEqualTo("t|500");
    }

    @Test
    void aRangeOfShuffledEventsIsTracedWithoutReadingTheInput() {
        bench.apply(STREAM + "pipelines: {p: {from: s}}");
        bench.rows("insert into tidemark_in.s select g, null, now(), now() + g * interval '1 s'"
                + " from generate_series(0, 299999) as g order by hashint4(g)");
        bench.run();
        bench.rows("begin");
        String pagesRead = "select pg_stat_get_xact_blocks_fetched('tidemark_in.s'::regclass)";
        String before = bench.value(pagesRead);

        assertThat(bench.value("select count(*), min(_arrival_index) from tm_p.trace_between(20000, 20099)"))
                .isEqualTo("100|20000");
        assertThat(bench.value(pagesRead)).isEqualTo(before);
    }

    @Test
    void rowsOnWhichAnExpressionFailsCostNoTransactionEach() {
        bench.apply(STREAM + "pipelines: {p: {from: s, derive: {share: 100 / (v % 10), number: 'found::integer'}}}");
        bench.rows(
                "insert into tidemark_in.s select g, case when g = 7 then 'x' else '1' end, now(), now() from generate_series(1, 5000) as g");

        bench.run();

        assertThat(bench.rows("select _detail, count(*) from tm_p.rejects group by 1 order by 2"))
                .containsExactly("invalid input syntax for type integer: \"x\".|1", "division by zero.|500");
        assertThat(bench.value("select count(*) from tm_p.enriched where share = 100 / (v % 10) and number = 1"))
                .isEqualTo("4499");
        String others =
                "select from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid() and backend_type = 'client backend'";
        Processes.await(
                "the run's connections have reported", () -> bench.rows(others).isEmpty());
        assertThat(Long.parseLong(
                        bench.value("select xact_rollback from pg_stat_database where datname = current_database()")))
                .isBetween(1L, 40L);
    }

    /** The checks use running sums. A window frame is slow, but says plainly what they must find. */
    @Test
    void spansOfChecksEqualWindowFrames() {
        bench.apply(STREAM + """
                pipelines:
                  p:
                    from: s
                    checks:
                      a: {kind: completeness, columns: [found], min: 99%, over: 10s, min_rows: 12, severity: warn}
                      b: {kind: drift, column: v, over: 10s, max: 1%, min_rows: 12, severity: warn}
                """);
        bench.rows("""
                insert into tidemark_in.s
                select abs(hashint4(g)) % 50, case when hashint4(-g) % 3 = 0 then 'x' end, now(),
                       timestamptz '2026-01-01' + abs(hashint4(7 * g)) % 400 * interval '1 s'
                from generate_series(1, 600) as g""");
        bench.run();

        List<String> expected = bench.rows("""
                with spans as (
                    select seen, count(*) over now as n, count(found) over now as present, avg(v) over now as mean,
                           count(*) over before as n_before, avg(v) over before as mean_before
                    from tidemark_in.s
                    window now as (order by seen range between '9 s' preceding and current row),
                           before as (order by seen range between '19 s' preceding and '10 s' preceding))
                (select round(present::numeric / n, 9), seen from spans where n >= 12 order by 1, n desc, 2 limit 1)
                union all
                (select round(abs(mean / mean_before - 1), 9), seen from spans where least(n, n_before) >= 12 order by 1 desc, 2 limit 1)""");
        assertThat(bench.rows("select round(value, 9), span_end from tidemark.checks order by name"))
                .hasSize(2)
                .isEqualTo(expected);
    }
}
