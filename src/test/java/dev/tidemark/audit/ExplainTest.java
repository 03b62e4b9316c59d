package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.plan.Relation;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.testing.Case;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ExplainTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void aWindowsStoryHasItsEventsRevisionsAndRefusals() {
        Shop.open(bench);

        JsonNode story = explain("takings", "--at", "2026-03-02T10:00:59+01:00")
                .get("windows")
                .get(0);

        assertThat(cells(story.get("events"), "_event_id", "_effect"))
                .containsExactly("a counted", "c corrected", "e refused");
        assertThat(cells(story.get("revisions"), "_kind", "total")).containsExactly("initial 1.5", "correction 5.5");
        assertThat(cells(story.get("stopped"), "_event_id", "_reason")).containsExactly("c duplicate");
        assertThat(bench.tidemark("explain", "takings", "--at", "2026-03-02 09:02", "--group", "city=")
                        .succeeded()
                        .out())
                .contains("city=NULL", "total=8", "not yet published");
    }

    @Test
    void aWindowThatRefusedEverythingHasAStoryToo() {
        Shop.open(bench);
        Shop.sell(bench, "f 00:40 02:50 y 1");
        bench.run();

        bench.tidemark("explain", "takings", "--at", "2026-03-02 09:00")
                .failed(2, "--group city=Bergen", "--group city=Oslo");
        assertThat(bench.tidemark("explain", "takings", "--at", "2026-03-02 09:00", "--group", "city=Bergen")
                        .succeeded()
                        .out())
                .contains("It does not exist", "refused");
        bench.tidemark("explain", "takings", "--at", "2026-03-02 09:00", "--group", "city=' or ''='")
                .failed(2, "no such window");
        bench.tidemark("explain", "takings", "--at", "2026-03-02 09:00", "--group", "cty=Oslo")
                .failed(2, "Did you mean 'city'?");
        bench.tidemark("explain", "takings", "--at", "noonish").failed(2, "noonish");
    }

    @Test
    void anEventsStoryHasItsWatermarkVersionsAndWindows() {
        Shop.open(bench);

        JsonNode rows = explain("takings", "--event", "c").get("events");

        assertThat(rows.valueStream().map(row -> row.at("/trace/_outcome").asString()))
                .containsExactly("accepted", "duplicate");
        assertThat(rows.at("/0/trace/_watermark_before").asString()).isEqualTo("2026-03-02T09:01:10Z");
        assertThat(rows.at("/0/versions/shops/city").asString()).isEqualTo("Oslo");
        assertThat(cells(rows.at("/0/results"), "window_start", "n")).containsExactly("2026-03-02T09:00:00Z 2");
        assertThat(bench.tidemark("explain", "takings", "--event", "e")
                        .succeeded()
                        .out())
                .contains("late: the watermark was at least 1m (late.allowed) past", "Windows that refused it");
        bench.tidemark("explain", "takings", "--event", "nobody").failed(2, "no such event");
    }

    @ParameterizedTest
    @ValueSource(strings = {"04-sliding-and-aggregates", "05-sessions", "08-check-ins", "09-event-time-order"})
    void everyEventOfEveryOperatorHasAStory(String name) {
        Case example = Case.named(name);
        example.apply(bench);
        example.load(bench, 0, 1);
        bench.run();
        String pipeline = bench.value("select pipeline from tidemark.runs where run_id = 1");

        for (List<String> event : Queries.cells(
                bench.connection(), "select _seq, _outcome, _event_time from tm_" + pipeline + ".trace")) {
            EventStory story = bench.database()
                    .call(transaction ->
                            EventStory.withSeq(transaction, new Runs(transaction).get(1), Long.parseLong(event.get(0))))
                    .get(0);
            assertThat(story.traced().get("_outcome")).isEqualTo(event.get(1));
            if (story.relation() == Relation.WINDOWS) {
                assertThat(story.results().rows()).isNotEmpty();
            }
        }
    }

    @Test
    void statusNamesWhatHoldsThePipelineBack() {
        bench.apply(Shop.DEFINITION.replace("    id: id\n", "    id: id\n    source: shop\n    sources: [x, y]\n"));
        Shop.sell(bench, "a 00:10 00:10 x 1", "b 05:10 05:10 x 1");
        assertThat(bench.tidemark("status").succeeded().out()).contains("no current run", "2 rows of sales");

        bench.run();
        Shop.sell(bench, "c 06:10 06:10 x 1");
        assertThat(bench.tidemark("status").succeeded().out())
                .contains(
                        "unset",
                        "sales/y, which has sent nothing",
                        "2 windows",
                        "reaches 2026-03-02T09:01:00Z",
                        "1 row of sales");

        bench.apply(Shop.DEFINITION
                .replace("    id: id\n", "    id: id\n    source: shop\n    sources: [x, y]\n")
                .replace("    group_by", "    watermark: {idle: 1m}\n    group_by"));
        assertThat(bench.tidemark("status").out()).contains("changed since that run");

        bench.run("--until", "2026-03-02T09:05:30Z", "--promote");
        JsonNode status = bench.tidemark("status", "--json").succeeded().json().get(0);
        assertThat(status.at("/held_by/source").asString()).isEqualTo("x");
        assertThat(cells(status.get("idle_sources"), "source", "rows")).containsExactly("y 0");
        assertThat(cells(status.get("inputs"), "input", "not_replayed")).containsExactly("sales 1", "shops 0");
    }

    @Test
    void theStatusViewSaysTheSameInSql() {
        String status =
                "select run_id, watermark, held_by_source, idle_sources, pending, not_replayed, voided_since from tidemark.status";
        String definition =
                Shop.DEFINITION.replace("    id: id\n", "    id: id\n    source: shop\n    sources: [x, y]\n");
        bench.apply(definition);
        Shop.sell(bench, "a 00:10 00:10 x 1", "b 05:10 05:10 x 1");
        assertThat(bench.rows(status)).containsExactly("|||{}|0|2|0");

        bench.run();
        Shop.sell(bench, "c 06:10 06:10 x 1");
        assertThat(bench.rows(status)).containsExactly("1||y|{}|2|1|0");

        bench.apply(definition.replace("    group_by", "    watermark: {idle: 1m}\n    group_by"));
        bench.run("--until", "2026-03-02T09:05:30Z", "--promote");
        bench.tidemark("void", "1").succeeded();
        assertThat(bench.rows(status)).containsExactly("2|2026-03-02 09:05:10+00|x|{sales/y}|1|1|2");
    }

    private JsonNode explain(String... arguments) {
        return bench.tidemark(Stream.concat(Stream.of("explain", "--json"), Stream.of(arguments))
                        .toArray(String[]::new))
                .succeeded()
                .json();
    }

    private static Stream<String> cells(JsonNode rows, String first, String second) {
        return rows.valueStream()
                .map(row -> row.get(first).asString() + " " + row.get(second).asString());
    }
}
