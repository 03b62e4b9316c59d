package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Closing and reopening periods, and names that cover several pipelines. */
class ClosesTest {
    private static final String ONE = "2026-03-02T09:01Z";
    private static final String TWO = "2026-03-02T09:02Z";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @RegisterExtension
    final Workbench analyst = Workbench.untouched("");

    /** Leaves run 1 of takings and run 2 of its roll-up. */
    @BeforeEach
    void open() {
        Shop.open(
                bench,
                Shop.DEFINITION
                        + "  doubled: {from: takings, window: {type: tumbling, size: 1m}, aggregates: {twice: sum(2 * total)}}\n");
    }

    @AfterEach
    void freeTheAnalyst() {
        bench.asSuperuser("drop owned by " + analyst.name());
    }

    private Reply close(String through, String name, String... pipelines) {
        return bench.tidemark(
                Stream.concat(Stream.of("close", "--through", through, "--name", name), Stream.of(pipelines))
                        .toArray(String[]::new));
    }

    private List<String> booked() {
        return bench.rows("select _close, city, total from tm_takings.booked order by window_start, city");
    }

    @Test
    void eachPeriodKeepsTheFiguresOfItsOwnCloseUntilThatIsReopened() {
        close(ONE, "first", "takings").succeeded();
        bench.load("shops", "shop,city,rent,noted\nx,Molde,900,2026-03-03T08:00:00Z\n");
        assertThat(bench.run().out()).contains("2 windows of a closed period moved");
        close(TWO, "second", "takings").succeeded();
        Shop.moveToMolde(bench);
        bench.run();
        bench.tidemark("prune", "--keep", "0").succeeded();

        assertThat(booked()).containsExactly("first|Oslo|5.50", "second|Bergen|2", "||8");
        assertThat(
                        bench.rows(
                                "select _close, _closed_run_id, city, _change, _causes from tm_takings.adjustments order by 1, 3"))
                .containsExactly(
                        "first|1|Molde|added|{dimension}",
                        "first|1|Oslo|removed|{dimension}",
                        "second|3|Bergen|removed|{dimension}",
                        "second|3|Molde|added|{dimension}");

        assertThat(bench.tidemark("reopen", "--reason", "it's wrong")
                        .succeeded()
                        .out())
                .contains("Reopened second");
        assertThat(booked()).containsExactly("first|Oslo|5.50", "|Molde|2", "||8");
        assertThat(
                        bench.rows(
                                "select name, is_reopened, reopened_by = closed_by, reopen_reason from tidemark.closes order by close_id"))
                .containsExactly("first|f||", "second|t|t|it's wrong");
        assertThat(bench.tidemark("prune", "--keep", "0").succeeded().out()).contains("takings: pruned run 3");
        close(TWO, "second", "takings").succeeded();
    }

    @Test
    void aCloseThatCannotHoldForOnePipelineClosesNone() {
        close("2026-03-02T09:03Z", "all", "takings").failed(2, "1 pending window", "2026-03-02T09:03:00Z");
        close(ONE, "first", "takings").succeeded();
        close(ONE, "again", "doubled", "takings").failed(2, "closed through", "as first");
        close(TWO, "first", "doubled", "takings").failed(2, "has the name first");
        close(TWO, "current", "takings").failed(2, "cannot be the name of a close");
        close(TWO, "second", "taking").failed(2, "Did you mean 'takings'?");
        bench.tidemark("reopen", "takings", "doubled").failed(2, "doubled has no close");

        assertThat(bench.rows("select name, pipeline from tidemark.closes where not is_reopened"))
                .containsExactly("first|takings");
    }

    @Test
    void itWarnsOfWhatWillNotBeAsExpected() {
        Shop.sell(bench, "f 02:50 02:50 z 1");

        assertThat(bench.tidemark("close", "doubled", "--through", "2026-03-02T09:01:30Z")
                        .succeeded()
                        .err())
                .contains(
                        "late.allowed of 1m, takings refuses",
                        "the first at 2026-03-02T09:02:00Z",
                        "has not seen 1 stored");
        assertThat(bench.value("select name from tidemark.closes")).isEqualTo("through-2026-03-02T09-01-30Z");

        bench.apply(Shop.DEFINITION.replace("allowed: 1m", "allowed: forever"));
        bench.run("--finish");
        assertThat(close(ONE, "quiet", "takings").succeeded().err()).isEmpty();
        assertThat(close("2026-04-01", "early", "takings").succeeded().err()).contains("has not reached 2026-04-01");

        assertThat(bench.apply(Shop.DEFINITION).err()).doesNotContain("other windows");
        assertThat(bench.apply(Shop.DEFINITION.replace("size: 1m", "size: 7m")).err())
                .contains("closed as early with other windows");
    }

    @Test
    void oneCloseOrLabelNamesARunOfEachPipeline() {
        assertThat(close(ONE, "both", "takings", "doubled").succeeded().out().lines())
                .hasSize(2);
        Shop.moveToMolde(bench);
        bench.run();
        bench.tidemark("label", "current", "later").succeeded();

        bench.tidemark("diff", "both", "later").failed(2, "names runs of doubled, takings", "--pipeline");
        assertThat(bench.tidemark("diff", "both", "later", "--pipeline", "takings")
                        .exited(1)
                        .out())
                .contains("Runs 1 and 3");
        assertThat(bench.tidemark("diff", "both", "4").succeeded().out()).contains("Runs 2 and 4");
        bench.run("--cut", "both");
        assertThat(bench.tidemark("export", "shops", "--run", "both")
                        .succeeded()
                        .out()
                        .lines())
                .hasSize(3);
        assertThat(bench.tidemark("runs").out()).contains("closed as both");
        bench.tidemark("reopen", "both").failed(2, "is a close");
        bench.tidemark("label", "3", "both").failed(2, "A close of takings has the name both");
        bench.tidemark("label", "1", "later").failed(2, "is on run 3");
        bench.tidemark("label", "1", "3", "pair").failed(2, "only one run of each pipeline");
        bench.tidemark("label", "--remove", "both").failed(2, "reopen");
        bench.tidemark("label", "--remove", "later", "--pipeline", "doubled").succeeded();
        assertThat(bench.rows("select run_id from tidemark.runs where labels = '{later}'"))
                .containsExactly("3");
        assertThat(bench.tidemark("reopen", "--json").succeeded().json()).hasSize(2);
        bench.tidemark("reopen").failed(2, "no close to reopen");
    }

    @Test
    void anAnalystReadsTheBooksAndNamesRunsWithTheUsualGrants() {
        close(TWO, "first", "takings").succeeded();
        Shop.moveToMolde(bench);
        bench.run();
        String url = TestPostgres.urlAs(analyst.name(), bench.name());
        bench.rows("grant usage on schema tm_takings to " + analyst.name()
                + "; grant select on tm_takings.adjustments to " + analyst.name());
        assertThatThrownBy(() -> Queries.rows(url, "table tm_takings.adjustments"))
                .hasMessageContaining("permission denied");
        assertThatThrownBy(() -> Queries.rows(url, "select from tm_takings.trace_between(0, 1, 'first')"))
                .hasMessageContaining("permission denied");

        bench.rows("grant select on all tables in schema tm_takings to " + analyst.name());

        for (String two : List.of(
                "adjustments",
                "restatements",
                "diff('first', 'current')",
                "diff('previous', 3)",
                "diff(1, 'current', 0)",
                "diff('1', '3')",
                "diff_events('first', 'current')",
                "trace_between(0, 1, run => 'first')",
                "enriched_between(0, 1, null)")) {
            assertThat(Queries.rows(url, "select * from tm_takings." + two))
                    .as(two)
                    .hasSize(2);
        }
        assertThat(Queries.rows(url, "table tm_takings.booked")).hasSize(3);
        assertThatThrownBy(() -> Queries.rows(url, "select from tm_takings.diff('frist', 'current')"))
                .hasMessageContaining("has no run frist");
    }

    @Test
    void adjustmentsReadNoEventsUnlessTheirCausesAreWanted() {
        String plan = "explain select %s from tm_takings.adjustments";

        assertThat(bench.rows(plan.formatted("sum(new_total - old_total)")))
                .filteredOn(line -> line.contains("Function Scan"))
                .hasSize(1);
        assertThat(bench.rows(plan.formatted("_causes")))
                .filteredOn(line -> line.contains("Function Scan"))
                .hasSize(2);
    }
}
