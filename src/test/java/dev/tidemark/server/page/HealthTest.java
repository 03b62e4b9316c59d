package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.audit.status.Health;
import dev.tidemark.definition.Words;
import dev.tidemark.testing.Client;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** Each state is looked at in a browser, in {@code status}, through the API and in the metrics. */
class HealthTest {
    private static final String HEADER = "id,at,sent,site,k\n";
    private static final String ON_TIME =
            "a,2026-01-01T09:00Z,2026-01-01T09:00Z,x,1\nb,2026-01-01T09:10Z,2026-01-01T09:10Z,x,1\n";
    private static final String LATE = "c,2026-01-01T09:00Z,2026-01-01T09:11Z,x,1\n";
    private static final String BLOCKING = "checks: {punctual: {kind: late, max: 1%, severity: block}}";

    @RegisterExtension
    static Browser browser = new Browser();

    @RegisterExtension
    @Order(1)
    final Workbench bench = new Workbench();

    @RegisterExtension
    @Order(2)
    final Site site = new Site(bench);

    private int ids;

    private void apply(String ofStream, String ofPipeline, String more) {
        bench.apply("""
                streams:
                  s:
                    id: id
                    time: at
                    arrival: sent
                    source: site
                    columns: {id: text, at: timestamp, sent: timestamp, site: text, k: integer}
                    %s
                dimensions:
                  d: {key: [k], columns: {k: integer, city: text}}
                pipelines:
                  p:
                    from: s
                    window: {type: tumbling, size: 1m}
                    aggregates: {n: count}
                    late: {allowed: 0s}
                    %s
                  %s
                """.formatted(ofStream, ofPipeline, more));
    }

    private void replay(String ofPipeline, String rows) {
        apply("", ofPipeline, "");
        bench.load("s", HEADER + rows);
        bench.run();
    }

    private void assertHealth(String pipeline, Health.Level level, List<String> kinds, String... said) {
        String state = kinds.isEmpty() ? "current" : kinds.get(0);
        JsonNode status =
                bench.tidemark("status", pipeline, "--json").succeeded().json().get(0);
        assertThat(status.at("/health/concerns").findValuesAsString("kind")).isEqualTo(kinds);
        assertThat(status.at("/health/state").asString()).isEqualTo(state);
        assertThat(status.at("/health/level").asString()).isEqualTo(Words.of(level));

        Client client = new Client(site.url());
        assertThat(client.get("/v1/pipelines/" + pipeline).was(200).json()).isEqualTo(status);
        assertThat(client.get("/v1/pipelines").was(200).json().get("items")).contains(status);
        List<String> metrics = client.get("/metrics")
                .body()
                .lines()
                .filter(line -> line.contains("pipeline=\"" + pipeline + "\""))
                .toList();
        assertThat(metrics)
                .contains("tidemark_pipeline_health{pipeline=\"%s\"} %d.0".formatted(pipeline, level.ordinal()));
        assertThat(metrics)
                .filteredOn(line -> line.startsWith("tidemark_pipeline_concern") && line.endsWith(" 1.0"))
                .map(line -> line.split("\"", -1)[1])
                .containsExactlyInAnyOrderElementsOf(kinds);

        browser.open(site.url());
        String card = ".card:has(h2 a[href='/pipelines/" + pipeline + "'])";
        assertThat(browser.text(card + " .tag")).isEqualTo(state.replace('_', ' '));
        assertThat(browser.find(card + " .tag").getDomAttribute("class"))
                .isEqualTo(List.of("tag good", "tag", "tag warn", "tag bad").get(level.ordinal()));
        for (String text :
                List.of(browser.text(card), bench.tidemark("status", pipeline).out())) {
            Stream.of(said).forEach(words -> assertThat(text).contains(words));
        }
    }

    private void assertWell() {
        assertHealth("p", Health.Level.OK, List.of());
    }

    @Test
    void aPipelineIsGreenOnlyOnceItHasPublishedAllThatItCan() {
        apply("", "", "");
        assertHealth("p", Health.Level.NOTICE, List.of("never_run"));
        bench.run();
        assertHealth("p", Health.Level.WARNING, List.of("nothing_published"), "got no rows from s");
        bench.load("s", HEADER + ON_TIME);
        bench.run();
        assertWell();
        bench.load("s", HEADER + LATE);
        assertHealth("p", Health.Level.NOTICE, List.of("behind"), "1 row of s");
    }

    @Test
    void aFailedWarnCheckShows() {
        replay(BLOCKING.replace("block", "warn"), ON_TIME + LATE);
        assertHealth("p", Health.Level.WARNING, List.of("warned"), "The check punctual failed");
        browser.open(site.url() + "/runs/1");
        assertThat(browser.all(".links .good")).isEmpty();
    }

    @Test
    void aRunThatRefusesEveryRowIsAnError() {
        replay("lookups: [{dimension: d, select: [city], missing: reject}]", ON_TIME);
        assertHealth(
                "p",
                Health.Level.ERROR,
                List.of("all_refused", "lookups_missed"),
                "took none of its 2 rows: 2 missing");
        browser.open(site.url() + "/runs/1");
        assertThat(browser.rows("lookups"))
                .singleElement()
                .asString()
                .startsWith("d|2|2|is left out as missing|")
                .contains("d has no rows");
    }

    @Test
    void aFilterThatLeavesNothingShows() {
        replay("where: k > 1", ON_TIME);
        assertHealth("p", Health.Level.WARNING, List.of("nothing_published"), "2 filtered");
    }

    @Test
    void aRunThatRefusesMostRowsShows() {
        replay("", ON_TIME + rows(3, LATE));
        assertHealth("p", Health.Level.WARNING, List.of("most_refused"), "2 accepted, 3 late");
    }

    /** The rows get ids of their own. */
    private String rows(int count, String row) {
        return IntStream.range(0, count).mapToObj(i -> ++ids + row).collect(joining());
    }

    @Test
    void aFailingCaptureShowsUntilOneSucceeds() {
        bench.rows(
                "create table shop as select 'a' || n as id, to_timestamp(n * 60) as at, to_timestamp(n * 60) as sent, 'x' as site, n as k from generate_series(1, 5) as n");
        apply("capture: {table: shop, cursor: k, overlap: 0}", "", "");
        bench.run();
        assertWell();
        bench.rows("alter table shop rename at to placed");
        bench.tidemark("run").exited(2);
        assertHealth("p", Health.Level.ERROR, List.of("capture_failed"), "tidemark capture s");
        bench.rows("alter table shop rename placed to at");
        bench.run();
        assertWell();
    }

    @Test
    void refusalsAddUpOverRunsUntilARowIsTaken() {
        replay("", ON_TIME + rows(10, "e,2026-01-01T09:10Z,2026-01-01T09:10Z,x,1\n"));
        bench.load("s", HEADER + rows(5, LATE));
        bench.run();
        assertWell();
        apply("", "", "q: {from: s}");
        bench.load("s", HEADER + rows(5, LATE));
        bench.run();
        bench.run();
        assertHealth("p", Health.Level.WARNING, List.of("new_rows_refused"), "no more rows than run 1", "10 late");
        bench.load("s", HEADER + "d,2026-01-01T09:20Z,2026-01-01T09:20Z,x,1\n");
        bench.run();
        assertWell();
    }

    @Test
    void aSilentSourceIsNamedWithItsRemedy() {
        apply("sources: [x, y]", "", "");
        bench.load("s", HEADER + ON_TIME);
        assertThat(bench.run().out()).contains("s/y has sent nothing").doesNotContain("Load later rows");
        assertHealth("p", Health.Level.WARNING, List.of("nothing_published"), "s/y has sent nothing", "watermark.idle");
        browser.photograph("silent-pipelines");
        browser.follow("Run 1");
        assertThat(browser.rows("sources"))
                .containsExactly(
                        "s/y|silent, holds the watermark|0|unset|||", "s/x|active|2|2026-01-01 09:10:00|0s|0s|0s");
        browser.click(browser.find("#windows a"));
        assertThat(browser.text("main"))
                .contains("s/y has sent nothing", "watermark.idle")
                .doesNotContain("Load later rows");
        browser.photograph("silent-window");

        apply("sources: [x, y]", "watermark: {idle: 5m}", "");
        bench.run();
        assertWell();
    }

    @Test
    void aSourceThatFellSilentStallsTheWatermark() {
        replay("", ON_TIME + "c,2026-01-01T09:10Z,2026-01-01T09:10Z,y,1\nd,2026-01-01T09:50Z,2026-01-01T09:50Z,x,1\n");
        assertWell();
        bench.load("s", HEADER + "e,2026-01-01T12:00Z,2026-01-01T12:00Z,x,1\n");
        bench.run();
        assertHealth("p", Health.Level.WARNING, List.of("stalled"), "s/y is 2h50m behind");
    }

    @Test
    void aBlockStandsThroughPartialRunsUntilItIsOverruled() {
        apply(
                "",
                BLOCKING,
                "q: {from: p, window: {type: tumbling, size: 1m}, aggregates: {n: sum(n)}, late: {allowed: forever}}");
        bench.load("s", HEADER + ON_TIME);
        bench.run();
        bench.load("s", HEADER + LATE);
        bench.tidemark("run").exited(1);
        bench.run("p", "--cut", "1");
        assertHealth(
                "p",
                Health.Level.ERROR,
                List.of("blocked", "behind"),
                "The check punctual failed",
                "tidemark promote 3");
        assertHealth("q", Health.Level.ERROR, List.of("held_back", "behind"), "run 3 of p was blocked");
        assertThat(bench.tidemark("status", "p", "--json")
                        .json()
                        .at("/0/newer_run/run_id")
                        .asInt())
                .isEqualTo(3);
        browser.photograph("blocked-pipelines");

        bench.run("p", "--cut", "1", "--promote");
        assertHealth("p", Health.Level.ERROR, List.of("blocked", "partial", "behind"), "Run 5 is partial");
        assertHealth("q", Health.Level.ERROR, List.of("held_back", "behind"));

        bench.tidemark("promote", "3", "--reason", "the <b>tills</b> were off").succeeded();
        assertHealth("p", Health.Level.WARNING, List.of("overruled"), "over a block");
        browser.follow("Run 3");
        assertThat(browser.rows("promotions"))
                .singleElement()
                .asString()
                .contains("|Run 5|", "the <b>tills</b> were off");
        browser.photograph("overruled-run");

        bench.tidemark("run").exited(1);
        assertHealth("p", Health.Level.WARNING, List.of("overruled"));
        assertHealth("q", Health.Level.WARNING, List.of("upstream_unhealthy"), "of p");
    }

    @Test
    void aRerunOfABlockedRunIsOverruledToo() {
        apply("", BLOCKING, "");
        bench.load("s", HEADER + ON_TIME + LATE);
        bench.tidemark("run").exited(1);
        bench.tidemark("rerun", "1").succeeded();
        bench.tidemark("promote", "2").succeeded();
        assertHealth("p", Health.Level.WARNING, List.of("overruled"), "The check punctual failed");
    }

    @Test
    void aKilledRunShowsAtOnceAndStaysUntilARunEnds() {
        replay("", ON_TIME);
        bench.rows(
                "insert into tidemark_in.s (id, at, sent) select n, '2026-01-02Z', '2026-01-02Z' from generate_series(1, 5000) as n");
        killARun(2, List.of("running", "behind"));
        assertHealth("p", Health.Level.ERROR, List.of("killed", "behind"), "Run 2 did not end", "tidemark run p");
        assertThat(bench.tidemark("runs").out()).contains("killed").doesNotContain("running");
        browser.open(site.url() + "/pipelines/p");
        assertThat(browser.rows("runs").get(0)).startsWith("Run 2|killed|");
        browser.open(site.url() + "/runs/2");
        assertThat(browser.text("main")).contains("killed").doesNotContain("Reload");

        killARun(3, List.of("failed", "running", "behind"));
        bench.run();
        assertThat(bench.tidemark("status", "--json").json().findValuesAsString("kind"))
                .doesNotContain("killed", "failed");
    }

    private void killARun(int id, List<String> meanwhile) {
        Client client = new Client(site.url());
        Process run =
                Processes.start(Map.of("TIDEMARK_DB", bench.url()), List.of(), "run", "--max-rows-per-second", "1");
        try {
            Processes.await(
                    "the run has started",
                    () -> !bench.rows("select 1 from tidemark.runs where run_id = " + id)
                            .isEmpty());
            assertHealth("p", meanwhile.contains("failed") ? Health.Level.ERROR : Health.Level.NOTICE, meanwhile);
        } finally {
            run.destroyForcibly().onExit().join();
        }
        Processes.await(
                "the run is known to be killed",
                () -> client.get("/v1/runs/" + id).json().get("is_killed").asBoolean());
    }

    @Test
    void aRetiredPipelineIsStale() {
        apply("", "", "q: {from: s}");
        bench.run();
        apply("", "", "");
        assertHealth("q", Health.Level.WARNING, List.of("stale"), "no longer has");
    }

    @Test
    void anInterruptedErasureShowsUntilItIsFinished() {
        replay("", ON_TIME);
        bench.load("d", "k,city\n1,Oslo\n");
        bench.tidemark("void", "2").succeeded();
        bench.tidemark("erase", "--load", "2").succeeded();
        bench.rows("update tidemark_store.erasures set status = 'applied', finished_at = null");
        assertHealth("p", Health.Level.WARNING, List.of("erasure_unfinished"), "Erasure 1", "tidemark erase");
        bench.tidemark("erase").succeeded();
        assertWell();
    }
}
