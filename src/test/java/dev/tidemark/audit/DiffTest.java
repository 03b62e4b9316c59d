package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class DiffTest {
    private static final String EVENTS = "select _event_id, city, _change, _cause from tm_takings.diff_events(1, 2)";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void openTheShop() {
        Shop.open(bench);
    }

    @Test
    void aRestatementIsBlamedWithBothVersionsAndNoColumnThatThePipelineDoesNotRead() {
        Shop.moveToMolde(bench);
        bench.run();

        assertThat(bench.rows("select city, _change, old_total, new_total, _causes from tm_takings.diff(1, 2)"))
                .containsExactly("Bergen|removed|2||{dimension}", "Molde|added||2|{dimension}");
        assertThat(bench.rows("select distinct _event_id, _lookup, _old_version ->> 'city', _new_version ->> 'city',"
                        + " _recorded_at, _new_version -> 'rent' from tm_takings.diff_events(1, 2)"))
                .containsExactly("b|shops|Bergen|Molde|2026-03-03 08:00:00+00|");
        assertThat(bench.tidemark("diff", "previous", "current", "--events")
                        .exited(1)
                        .out())
                .contains(
                        "differ in 2 windows: 1 added, 1 removed",
                        "shops: 2 -> 3 rows",
                        "only in run 2: 1 row of shops")
                .contains("dimension: shops (city Bergen -> Molde), recorded 2026-03-03T08:00:00Z");
    }

    @Test
    void anEarlierArrivalCanMakeAnotherEventLateOrADuplicate() {
        Shop.sell(bench, "a 00:10 00:05 x 32", "f 02:05 01:15 y 64");
        bench.run();

        assertThat(bench.rows(EVENTS))
                .containsExactly(
                        "a|Oslo|removed|duplicate",
                        "c|Oslo|removed|lateness",
                        "a|Oslo|added|new_event",
                        "f|Bergen|added|new_event");
    }

    @Test
    void aVoidIsNamedWhicheverRunComesFirst() {
        bench.tidemark("void", "2").succeeded();
        bench.run();

        assertThat(bench.rows("select distinct _change, _causes from tm_takings.diff(1, 2)"))
                .containsExactly("removed|{voided}");
        assertThat(bench.tidemark("diff", "2", "1").exited(1).out())
                .contains("voided in run 2: 6 rows of sales", "voided in 3 windows");
    }

    @Test
    void nullIsToldFromAbsentAndAToleranceHidesSmallChanges() {
        Shop.sell(bench, "f 02:35 02:50 y ");
        bench.apply(Shop.DEFINITION
                .replace("sum(amount)", "sum(gross)")
                .replace("    group_by", "    derive: {gross: amount * 1.01}\n    group_by"));
        bench.run();

        JsonNode diff = bench.tidemark("diff", "1", "2", "--tolerance", "0.06", "--json")
                .exited(1)
                .json();

        assertThat(diff.get("definition_changes").toString())
                .contains("takings.aggregates.total: sum(amount) -> sum(gross)");
        assertThat(diff.get("differences")
                        .valueStream()
                        .map(row -> row.get("city") + " " + row.get("_change") + " " + row.get("new_total") + " "
                                + row.get("_causes")))
                .containsExactly("\"Bergen\" \"added\" null [\"new_event\"]", "null \"changed\" 8.08 [\"definition\"]");
        assertThat(bench.tidemark("diff", "1", "2").out()).contains("- -> NULL");
    }

    @Test
    void aViewOnTheFunctionsOutlivesChangesOfColumnsOperatorAndStream() {
        bench.rows("create view mine as select * from tm_takings.diff(1, 2)");
        bench.apply(Shop.DEFINITION.replace("n: count", "n: count, most: max(amount)"));
        bench.run();
        bench.apply("""
                streams: {visits: {time: at, columns: {at: timestamp, n: text}}}
                pipelines: {takings: {from: visits}}
                """);
        bench.load("visits", "at,n\n2026-03-02T09:00:00Z,one\n");
        bench.run();

        assertThat(bench.rows("select _change, _causes from mine")).hasSize(3).containsOnly("changed|{definition}");
        assertThat(bench.rows("select _change, old_n, new_n_2, _causes from tm_takings.diff(2, 3)"))
                .containsExactly(
                        "removed|2||{definition}",
                        "removed|1||{definition}",
                        "removed|1||{definition}",
                        "added||one|{definition}");
        bench.tidemark("diff", "3", "1", "--events").exited(1);
    }

    @Test
    void anAnalystNeedsTheViewsAndNothingElse() {
        Shop.moveToMolde(bench);
        bench.run();
        String analyst = "analyst_" + bench.name();
        String call = "select count(*) from tm_takings.diff_events(1, 2) where _new_version is not null";
        bench.asSuperuser(
                "create role " + analyst + "; grant " + analyst + " to " + bench.value("select current_user"));
        try {
            bench.rows("grant usage on schema tm_takings to " + analyst + "; set role " + analyst);
            assertThatThrownBy(() -> bench.rows(call)).hasMessageContaining("permission denied for view");

            bench.rows("reset role; grant select on all tables in schema tm_takings to " + analyst + "; set role "
                    + analyst);
            assertThat(bench.value(call)).isEqualTo("2");
        } finally {
            bench.asSuperuser("drop owned by " + analyst + "; drop role " + analyst);
        }
    }

    @Test
    void equalRunsExitWithZeroAndMissingOnesAreRefused() {
        bench.run("--finish");
        assertThat(bench.tidemark("diff", "1", "2").succeeded().out())
                .contains("equal windows", "finish: false -> true");

        bench.tidemark("diff", "1", "9").failed(2, "no run 9");
        bench.tidemark("diff", "1", "2", "--tolerance", "-1").failed(2, "negative");
        bench.tidemark("prune", "--keep", "1").succeeded();
        bench.tidemark("diff", "1", "2").failed(2, "pruned", "rerun 1");
        assertThatThrownBy(() -> bench.rows(EVENTS)).hasMessageContaining("Run 1 has no results");
    }
}
