package dev.tidemark.audit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class TuneTest {
    private static final String REAL = """
            select (select count(*) from tm_P.enriched), (select count(*) from tm_P.trace where _outcome = 'late'),
                   count(*) filter (where _kind = 'initial'), count(*) filter (where _revision = 1),
                   coalesce(percentile_disc(0.5) within group (order by wait)::bigint::text, 'null'),
                   coalesce(percentile_disc(0.95) within group (order by wait)::bigint::text, 'null')
            from (select _kind, _revision,
                         case when _trigger = 'watermark' then extract(epoch from _arrived_at - window_end) end as wait
                  from tm_P.publications
                  left join tm_P.trace using (_arrival_index)
                  left join tidemark_in.sales using (_seq)) as published
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void itsFiguresEqualARealRuns() {
        new History(bench, 7).make(History.Change.EVENTS);
        Map<String, JsonNode> curves = new TreeMap<>();
        for (String pipeline : History.WINDOWED) {
            curves.put(
                    pipeline,
                    bench.tidemark("tune", pipeline, "--delay", "1m,6m", "--allowed", "0s,2m", "--json")
                            .succeeded()
                            .json());
        }
        assertThat(bench.value(
                        "select (select count(*) from tidemark_store.cuts) + (select count(*) from tidemark.runs)"))
                .isEqualTo("0");

        bench.run();
        curves.forEach((pipeline, curve) ->
                assertThat(figures(curve.at("/trials/1"))).as(pipeline).isEqualTo(real(pipeline)));

        bench.apply(bench.value("select definition from tidemark.runs where run_id = 1")
                .replace("delay: 1m", "delay: 6m")
                .replace("allowed: 2m", "allowed: 0s"));
        bench.run();
        curves.forEach((pipeline, curve) ->
                assertThat(figures(curve.at("/trials/2"))).as(pipeline).isEqualTo(real(pipeline)));
    }

    @Test
    void itSuggestsTheQuickestSettingThatMeetsTheTarget() {
        Shop.open(bench);

        assertThat(bench.tidemark("tune", "takings", "--max-refused", "0%", "--max-corrected", "100%")
                        .succeeded()
                        .out())
                .containsPattern("0s +1m +20.00% \\(1\\) +50.00% \\(1\\) .* applied")
                .contains("the quickest of these is delay: 0s, allowed: 2m.");
        assertThat(bench.tidemark("tune", "takings", "--delay", "0s", "--allowed", "0s")
                        .succeeded()
                        .out())
                .contains("None of these");
        bench.tidemark("tune", "takings", "--delay", "soon").failed(2, "'soon' is no duration");
        bench.tidemark("tune", "takings", "--max-refused", "0.01").failed(2, "no percentage");
    }

    private String real(String pipeline) {
        return bench.value(REAL.replace("tm_P", "tm_" + pipeline));
    }

    private static String figures(JsonNode trial) {
        return Stream.of(
                        "rows",
                        "refused_rows",
                        "published_windows",
                        "corrected_windows",
                        "median_wait_seconds",
                        "p95_wait_seconds")
                .map(name -> trial.get(name).isNull()
                        ? "null"
                        : String.valueOf(trial.get(name).asLong()))
                .collect(joining("|"));
    }
}
