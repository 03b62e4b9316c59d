package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.model.Run;
import dev.tidemark.testing.Workbench;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules that call the user's own functions, which can be replaced behind Tidemark's back. */
class FunctionsTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    private int day;

    private static String rate(int value) {
        return "create or replace function rate() returns integer language sql immutable as 'select " + value + "';";
    }

    private void define(String derived) {
        bench.rows(rate(2) + """
                create function taxed(v bigint) returns bigint language plpgsql immutable as 'begin return v * RATE (); end';
                create operator ### (rightarg = bigint, function = taxed);
                create function step(total bigint, v bigint) returns bigint language sql immutable as 'select total + v * rate()';
                create aggregate taxed_sum (bigint) (sfunc = step, stype = bigint, initcond = 0);
                create function summed(v bigint) returns bigint language sql immutable as 'select taxed_sum(v)';
                create view "Rates" as select rate() as now;
                create function viewed(v bigint) returns bigint language sql immutable as 'select v * now /* " */ from "Rates"';
                create function remarked(v bigint) returns bigint language plpgsql immutable as 'begin return Taxed /* c */ (v); end';
                create domain small as bigint check (value < 5 * rate())""");
        bench.apply(
                "streams: {s: {time: at, columns: {v: integer, at: timestamp}}}\npipelines: {p: {from: s, derive: {out: '"
                        + derived + "'}}}");
    }

    private String loadAndRun() {
        bench.load("s", "v,at\n7,2026-01-1" + ++day + "\n");
        return bench.run().out();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"v * rate()", "taxed(v)", "### v", "v::small::bigint", "summed(v)", "viewed(v)", "remarked(v)"})
    void replacingOneAtAnyDepthRewindsAndIsNamed(String derived) {
        define(derived);
        loadAndRun();
        bench.rows(rate(2) + "create function unrelated() returns integer language sql return 1");
        assertThat(loadAndRun()).contains("continuing after the first 1");

        assertThat(bench.tidemark("status").out()).doesNotContain("has changed");
        bench.rows(rate(1));

        assertThat(bench.tidemark("status").out()).contains("the function rate() has changed");
        assertThat(loadAndRun()).contains("rewound 2 rows because the function rate() has changed");
        assertThat(bench.tidemark("rerun", "2").exited(1).out()).contains("the function rate() has changed");
        assertThat(bench.tidemark("diff", "2", "3").exited(1).out())
                .contains("the function rate() has changed", "definition in 2 rows");
        bench.tidemark("rerun", "3").succeeded();
    }

    @Test
    void oneThatIsNoLongerImmutableIsRefused() {
        define("taxed(v)");
        bench.rows("alter function taxed volatile");

        bench.tidemark("run").failed(2, "taxed()", "no longer IMMUTABLE");
    }

    @Test
    void oneThatIsReplacedDuringARunFailsItAndLeavesNoState() {
        define("taxed(v)");
        bench.load("s", "v,at\n7,2026-01-01\n");
        Progress replacing = new Progress() {
            @Override
            public void listed(Run run) {
                bench.rows(rate(3));
            }
        };
        Runner runner = new Runner(bench.database(), RunResources.withThreads(1), replacing);

        assertThatThrownBy(() -> Nights.run(runner, RunRequest.of(List.of())))
                .hasMessageContaining("rate() has changed");
        bench.rows(rate(2));
        bench.run();

        assertThat(bench.value("select out from tm_p.enriched")).isEqualTo("14");
    }
}
