package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each promotion records about the windows that readers had seen. */
class RestatementsTest {
    private static final String RECORDED =
            "select _run_id, _previous_run_id, _previous_status, city, _change, old_total, new_total, _causes"
                    + " from tm_takings.restatements order by _promoted_at, window_start, city";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private void withChecks(String checks) {
        bench.apply(Shop.DEFINITION + "    checks: {" + checks + "}\n");
    }

    private void moveOsloToMolde() {
        bench.load("shops", "shop,city,rent,noted\nx,Molde,900,2026-03-03T08:00:00Z\n");
    }

    @Test
    void aClosedWindowThatMovesIsRecordedAndWarnedOfAndOutlivesPruning() {
        Shop.open(bench);
        moveOsloToMolde();

        assertThat(bench.run().out())
                .contains("restated     2 windows since run 1", "WARNING      2 closed windows moved");
        assertThat(bench.run().out()).contains("no windows since run 2").doesNotContain("moved");
        bench.tidemark("prune", "--keep", "0").succeeded();

        assertThat(bench.rows(RECORDED))
                .containsExactly("2|1||Molde|added||5.50|{dimension}", "2|1|closed|Oslo|removed|5.50||{dimension}");
        assertThat(bench.rows("select restated from tidemark.promotions order by promotion_id"))
                .containsExactly("", "2", "0");
        assertThat(bench.tidemark("manifest", "2").json().get("restatements"))
                .hasToString("{\"previous_run_id\":1,\"windows\":2,\"closed_windows\":2,\"in_closed_periods\":0}");
    }

    @Test
    void pendingWindowsAndThoseAheadOfTheOldWatermarkAreNotRestated() {
        Shop.open(bench);
        Shop.sell(
                bench,
                "f 01:20 02:41 y 1",
                "g 01:30 02:42 x 3",
                "h 02:50 02:50 z 1",
                "i 04:10 04:10 x 1",
                "j 09:00 09:00 x 1");

        assertThat(bench.run().out()).doesNotContain("moved");
        assertThat(bench.rows(RECORDED))
                .containsExactly("2|1|published|Bergen|changed|2|3|{new_event}", "2|1||Oslo|added||3|{new_event}");
    }

    @Test
    void aRollbackIsAPromotionButARunThatDoesNotBecomeCurrentRestatesNothing() {
        Shop.open(bench);
        Shop.moveToMolde(bench);
        bench.run();
        bench.run("--cut", "1");
        bench.tidemark("rerun", "1").succeeded();

        assertThat(bench.tidemark("promote", "1").succeeded().out()).contains("It restated 2 windows since run 2");
        assertThat(bench.rows(RECORDED))
                .containsExactly(
                        "2|1|published|Bergen|removed|2||{dimension}", "2|1||Molde|added||2|{dimension}",
                        "1|2||Bergen|added||2|{dimension}", "1|2|published|Molde|removed|2||{dimension}");
    }

    @Test
    void aPromotionThatCannotRecordThemDoesNotHappen() {
        Shop.open(bench);
        Shop.moveToMolde(bench);
        bench.rows("alter table tidemark_store.restatements add check (false)");

        bench.tidemark("run").exited(3);

        assertThat(bench.rows("select run_id from tidemark.runs where is_current"))
                .containsExactly("1");
    }

    @Test
    void earlierRowsKeepTheirValuesWhenTheDefinitionGainsColumnsOrLosesItsWindows() {
        bench.apply(Shop.DEFINITION.replace("n: count", "ids: list(id), last: max(at)"));
        bench.load("shops", "shop,city,rent,noted\nx,\"NULL, {\"\"\\\",900,2026-01-01T00:00:00Z\n");
        Shop.sell(bench, "NULL 00:10 00:10 x 1", "b 01:10 01:10 x 2");
        bench.run();
        Shop.sell(bench, "c 00:20 01:20 x 4");
        bench.run();
        bench.rows("create view report as select * from tm_takings.restatements");
        String columns = "select city, old_ids, new_ids, old_last, new_last, new_total from ";
        List<String> first = bench.rows(columns + "tm_takings.diff(1, 2)");

        bench.apply(Shop.DEFINITION.replace("[city]\n", "[city, shop]\n"));
        bench.run();
        bench.apply(Shop.DEFINITION.substring(0, Shop.DEFINITION.indexOf("    window:")));
        bench.run();
        bench.run();

        assertThat(bench.rows(columns + "report where _run_id = 2")).hasSize(1).isEqualTo(first);
        assertThat(
                        bench.rows(
                                "select _run_id, shop, _change, new_n, _causes from tm_takings.restatements where _run_id > 2 order by 1, 3"))
                .containsExactly("3|x|added|2|{definition}", "3||removed||{definition}", "4|x|removed||{definition}");
    }

    @Test
    void aLargeRunUnderANewDefinitionHasTheCausesThatDiffFinds() {
        bench.apply(Shop.DEFINITION.replace("allowed: 1m", "allowed: forever"));
        bench.rows("""
            insert into tidemark_in.shops select g, 'c' || g % 3, 1, '2026-01-01Z' from generate_series(0, 9) as g;
            insert into tidemark_in.sales (at, got, shop, amount)
            select t, t, g % 10, g from generate_series(1, 100100) as g, lateral (select timestamptz '2026-03-02 09:00Z' + g * interval '2 ms') as one (t)""");
        bench.run();
        bench.apply(
                Shop.DEFINITION.replace("allowed: 1m", "allowed: forever").replace("sum(amount)", "sum(2 * amount)"));
        Shop.sell(bench, "a 00:10 04:00 1 5", "b 01:10 04:00 unknown 5");
        bench.run();

        assertThat(bench.rows("select window_start, city, _causes from tm_takings.restatements order by 1, 2"))
                .anyMatch(row -> row.endsWith("{definition,new_event}"))
                .anyMatch(row -> row.endsWith("{new_event}"))
                .anyMatch(row -> row.endsWith("{definition}"))
                .isEqualTo(
                        bench.rows(
                                "select window_start, city, _causes from tm_takings.diff(1, 2) where window_end <= '2026-03-02 09:03Z'"));
    }

    @Test
    void aCheckBoundsTheirCountOrHowFarAnAggregateMovesAndCanBlock() {
        Shop.open(bench);
        withChecks("""
                few: {kind: restated, max: 4, severity: warn},
                small: {kind: restated, column: total, max: 14.9, severity: warn},
                shut: {kind: restated, only: closed, column: total, max: 0, severity: block}""".replace('\n', ' '));
        Shop.moveToMolde(bench);
        moveOsloToMolde();

        assertThat(bench.tidemark("run").exited(1).out())
                .contains("it restates 2 closed or booked windows of run 1, and moves total by 11 in all");
        assertThat(bench.rows("select name, passed, value from tidemark.checks order by 1"))
                .containsExactly("few|t|4", "shut|f|11.00", "small|f|15.00");
        assertThat(bench.rows(RECORDED)).isEmpty();

        assertThat(bench.tidemark("promote", "2").succeeded().err()).contains("2 closed windows moved");
        assertThat(bench.rows(RECORDED)).hasSize(4);
        bench.run();
    }

    @Test
    void aClosedPeriodCountsAsClosedAndAFirstRunHasNothingToRestate() {
        withChecks("shut: {kind: restated, only: closed, max: 0, severity: block}");
        Shop.sell(bench, "a 00:10 00:10 x 1", "b 01:10 01:10 x 2");
        assertThat(bench.run().out()).contains("no current windows");
        Shop.sell(bench, "c 00:20 01:20 x 4");
        bench.run();
        bench.tidemark("close", "takings", "--through", "2026-03-02T09:01Z").succeeded();
        Shop.sell(bench, "d 00:30 01:30 x 8");

        assertThat(bench.tidemark("run").exited(1).out()).contains("it restates 1 closed or booked window of run 2");
        assertThat(bench.run("--cut", "3").out()).contains("no comparison made");
    }

    @Test
    void aNewWindowOfAClosedPeriodIsRestatedEvenAheadOfTheOldWatermark() {
        Shop.open(bench);
        bench.run("--finish");
        bench.tidemark("close", "takings", "--through", "2026-03-02T09:10Z").succeeded();
        Shop.sell(bench, "f 05:00 05:00 x 500", "g 11:00 11:00 x 1");

        assertThat(bench.run().out()).contains("1 window of a closed period moved");
        assertThat(bench.rows(RECORDED)).containsExactly("3|2||Oslo|added||500|{new_event}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max: 1%              | rather than a share
            max: 1, column: totl | Did you mean 'total'?
            max: 1, over: 1h     | does not belong
            max: 1, only: open   | unknown status
            column: total        | 'max'
            """)
    void aWrongCheckIsRefused(String keys, String words) {
        bench.tryApply(Shop.DEFINITION + "    checks: {c: {kind: restated, severity: warn, " + keys + "}}\n")
                .failed(2, words);
    }

    @Test
    void aPipelineWithoutWindowsHasNone() {
        String plain = Shop.DEFINITION + "  plain: {from: sales}\n";
        bench.tryApply(plain.replace("sales}", "sales, checks: {c: {kind: restated, severity: warn, max: 0}}}"))
                .failed(2, "has a 'window'");
        bench.apply(plain);
        bench.run("plain");

        assertThat(bench.run("plain").out()).doesNotContain("restated");
        bench.tidemark("export", "plain", "restatements").failed(2, "has no windows");
        bench.tidemark("close", "plain", "--through", "2026-01-01").failed(2, "no windows to close");
    }

    @Test
    void aFilterOnOnePipelinesRestatementsDoesNotMeetAnothersValues() {
        bench.apply("""
        streams:
          s: {time: at, columns: {at: timestamp, number: integer, name: text}}
        pipelines:
          a: {from: s, window: {type: tumbling, size: 1d}, group_by: [number], aggregates: {n: count}, late: {allowed: forever}}
          b: {from: s, window: {type: tumbling, size: 1d}, group_by: [name], aggregates: {n: count}, late: {allowed: forever}}
        """);
        bench.load("s", "at,number,name\n2026-01-01,1,x\n2026-01-03,1,x\n");
        bench.run();
        bench.load("s", "at,number,name\n2026-01-01,1,x\n");
        bench.run();
        bench.rows("set enable_nestloop = off");

        assertThat(bench.rows("select new_n from tm_a.restatements where number = 1"))
                .containsExactly("2");
    }
}
