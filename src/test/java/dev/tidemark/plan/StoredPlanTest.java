package dev.tidemark.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.schema.Applier;
import dev.tidemark.store.schema.Regeneration;
import dev.tidemark.testing.Workbench;
import dev.tidemark.yaml.DefinitionReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A run follows the plan that was stored with its definition, and not the one that this release would compile. */
class StoredPlanTest {
    private static final String YAML = """
            streams: {s: {id: id, time: at, columns: {id: text, v: integer, at: timestamp}}}
            pipelines:
              p: {from: s, window: {type: tumbling, size: 1d}, aggregates: {n: count, total: sum(v)}, late: {allowed: 1d}}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    /** Applies the definition as an earlier release would have, one that lacked two system columns and had other rules. */
    private void applyAsAnEarlierRelease(String yaml) {
        Definition definition = DefinitionReader.read("tidemark.yaml", yaml, new ExpressionCompiler(bench::database));
        Applier.apply(bench.database(), definition.withPlans(pipeline -> {
            Map<Relation, List<ResultColumn>> relations =
                    new HashMap<>(pipeline.plan().relations());
            relations.replaceAll((relation, columns) -> columns.stream()
                    .filter(column -> column.role() != Role.WATERMARK_AFTER && column.role() != Role.TRIGGER)
                    .toList());
            return new Plan(
                    0, pipeline.plan().streams(), relations, pipeline.plan().storage());
        }));
        bench.load("s", "id,v,at\na,1,2026-01-01\nb,2,2026-01-02\nc,4,2026-01-01\n");
        bench.run();
    }

    private void upgrade() {
        bench.database().run(Regeneration::run);
    }

    @Test
    void anOldRunKeepsItsColumnsAndItsFingerprintAfterAnUpgradeAddsColumns() {
        applyAsAnEarlierRelease(YAML);
        String before = bench.fingerprint("p");
        bench.rows("create view report as select * from tm_p.corrections");

        upgrade();

        bench.tidemark("verify", "1").succeeded();
        assertThat(bench.tidemark("rerun", "1").succeeded().out()).contains(before);
        assertThat(bench.run().out()).contains("the definition has changed").doesNotContain(before);
        assertThat(bench.rows(
                        "select _run_id, total, coalesce(_trigger, 'none') from tm_p.corrections_by_run order by 1"))
                .containsExactly("1|5|none", "2|5|none", "3|5|late_event");
        assertThat(bench.rows("select total from report")).containsExactly("5");
        assertThat(bench.tidemark("diff", "1", "3").succeeded().out()).contains("the edition of Tidemark's rules");
    }

    @Test
    void whatAnotherEditionOfTheRulesChangesIsBlamedOnTheDefinition() {
        applyAsAnEarlierRelease(YAML);
        bench.rows("update tidemark_out.p_1_windows set total = 1 where total = 5"); // as its rules had it
        upgrade();
        bench.run();

        assertThat(bench.rows("select old_total, new_total, _causes from tm_p.diff(1, 2)"))
                .containsExactly("1|5|{definition}");
    }

    @Test
    void aRunFromBeforeFarEndsWereOpenRerunsUnderItsOwnRules() {
        String yaml = """
                streams:
                  s: {time: at, columns: {k: integer, at: date}}
                dimensions:
                  d: {key: k, valid_from: since, valid_to: until, columns: {k: integer, v: text, since: date, until: date}}
                pipelines:
                  p: {from: s, lookups: [{dimension: d, at: latest, select: [v]}]}
                  spans: {from: d}
                """;
        Applier.apply(
                bench.database(),
                DefinitionReader.read("tidemark.yaml", yaml, new ExpressionCompiler(bench::database))
                        .withPlans(Plan::ofFirstRelease));
        bench.load("d", "k,v,since,until\n1,a,2024-01-01,9999-12-31\n");
        bench.load("s", "k,at\n1,2024-05-01\n");
        bench.run();

        upgrade();
        bench.run();

        bench.tidemark("rerun", "1").succeeded();
        bench.tidemark("rerun", "2").succeeded();
        assertThat(bench.rows("select _run_id, v from tm_p.enriched_by_run order by 1"))
                .containsExactly("1|", "3|a", "5|");
        assertThat(
                        bench.rows(
                                "select _run_id, (_valid_to at time zone 'UTC')::date from tm_spans.timeline_by_run order by 1"))
                .containsExactly("2|9999-12-31", "4|", "6|9999-12-31");
        assertThat(bench.rows("select _cause from tm_p.diff_events(1, 3)")).containsExactly("definition");
    }

    @Test
    void whatAnotherCompilationOfAnExpressionChangesIsBlamedOnTheDefinition() {
        String yaml = YAML.replace("from: s,", "from: s, where: v > 1,");
        bench.apply(yaml);
        bench.rows("update tidemark_store.expressions set sql = 'r.v > 0'"); // as an earlier release compiled it
        upgrade();
        bench.load("s", "id,v,at\na,1,2026-01-01\nb,2,2026-01-01\n");
        bench.run();

        assertThat(bench.apply(yaml + "# a remark").out()).contains("changed the SQL of the compiled expressions in p");
        bench.run();
        assertThat(bench.tidemark("diff", "1", "2").exited(1).out())
                .contains("the SQL of the compiled expressions has changed");
        assertThat(bench.rows("select _event_id, _cause from tm_p.diff_events(1, 2)"))
                .containsExactly("a|definition");
    }

    @Test
    void aCheckOnADroppedTableDoesNotBlockAnUpgrade() {
        bench.rows("create table alarms ()");
        applyAsAnEarlierRelease(YAML.replace(
                "from: s,", "from: s, checks: {quiet: {kind: sql, severity: warn, query: table public.alarms}},"));
        bench.rows("drop table alarms");

        upgrade();

        assertThat(bench.apply(YAML).out()).contains("checks.quiet");
    }

    @Test
    void aViewKeepsItsOptionsThroughAnUpgradeAndANewLayout() {
        bench.apply(YAML);
        bench.rows("alter view tm_p.enriched set (security_invoker = true, security_barrier = true)");

        upgrade();
        bench.apply(YAML.replace("n: count", "n: count, most: max(v)"));

        assertThat(bench.rows(
                        "select relname, unnest(reloptions) from pg_class where relnamespace = 'tm_p'::regnamespace"))
                .containsExactlyInAnyOrder("enriched|security_invoker=true", "enriched|security_barrier=true");
    }

    @Test
    void anUpgradeWritesViewsAndFunctionsAnewAndAddsNoDefinition() {
        bench.apply(YAML);
        bench.load("s", "id,v,at\na,1,2026-01-01\n");
        bench.run();
        bench.rows(
                "create view report as select total from tm_p.windows; drop function tm_p.diff(int, int, numeric) cascade;"
                        + " create or replace view tm_p.windows as select "
                        + "window_start, window_end, n, total * 2 as total, _status, _revision from tm_p.windows_by_run");

        upgrade();

        assertThat(bench.rows("select total from report")).containsExactly("1");
        assertThat(bench.rows("select from tm_p.diff(1, 1)")).isEmpty();
        assertThat(bench.value("select count(*) from tidemark_store.definitions"))
                .isEqualTo("1");
    }

    @Test
    void aPlanUnderNewerRulesIsRefused() {
        bench.apply(YAML);
        bench.rows("update tidemark_store.pipeline_versions set plan = jsonb_set(plan, '{rules}', '99')");

        bench.tidemark("run").failed(3, "Upgrade Tidemark");
    }

    @Test
    void applyAndDiffSaySoWhenOnlyTheOrderOfColumnsChanges() {
        bench.apply(YAML);
        bench.run();
        assertThat(bench.apply(YAML + "# a remark").out()).contains("nothing changed");

        assertThat(bench.apply(YAML.replace("n: count, total: sum(v)", "total: sum(v), n: count"))
                        .out())
                .contains("changed the order of columns or keys in p");
        bench.run();
        assertThat(bench.tidemark("diff", "1", "2").succeeded().out())
                .contains("the order of columns or keys has changed");
    }
}
