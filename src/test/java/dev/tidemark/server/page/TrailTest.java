package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Client;
import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways from a number on a page to the events behind it. */
class TrailTest {
    private static final String HEADER = "id,at,k,v\n";

    @RegisterExtension
    @Order(1)
    final Workbench bench = new Workbench();

    @RegisterExtension
    @Order(2)
    final Site site = new Site(bench);

    private void apply(String ofStream, String window, String more) {
        bench.apply("""
                streams:
                  s: {id: id, time: at, columns: {id: text, at: timestamp, k: text, v: integer}%s}
                pipelines:
                  p:
                    from: s
                    window: %s
                    group_by: [k]
                    aggregates: {total: sum(v)}
                    %s
                """.formatted(ofStream, window, more));
    }

    @Test
    void aRunIsComparedWithTheOneThatReadersSaw() {
        apply(
                "",
                "{type: tumbling, size: 1h}",
                "late: {allowed: 0s}\n    checks: {punctual: {kind: late, max: 30%, severity: block}}");
        bench.load("s", HEADER + "a,2026-01-01T09:00Z,x,1\nb,2026-01-01T12:00Z,x,1\n");
        bench.run();
        bench.load("s", HEADER + "c,2026-01-01T09:00Z,x,1\n");
        bench.tidemark("run").exited(1);
        bench.run("--until", "2020-01-01");
        bench.run("--cut", "1");
        bench.load("s", HEADER + "d,2026-01-01T13:00Z,x,1\n");
        bench.run();

        for (int id = 2; id <= 5; id++) {
            assertThat(Site.matches(site.page(200, "/runs/" + id), "Compare with run (\\d+)"))
                    .containsExactly("1");
        }
        assertThat(site.page(200, "/pipelines/p")).contains("name=\"old\" value=\"1\"", "name=\"new\" value=\"5\"");
        assertThat(site.page(200, "/runs/3"))
                .contains("is partial", "arrived by 2020-01-01", "Run 5", "never been current");
        assertThat(site.page(200, "/runs/4")).contains("is partial", "--cut");
        assertThat(site.page(200, "/runs/5")).doesNotContain("partial");
        assertThat(bench.rows("select run_id from tidemark.runs where is_partial order by 1"))
                .containsExactly("3", "4");

        bench.tidemark("prune", "--keep", "1").succeeded();
        assertThat(site.page(200, "/runs/5"))
                .contains("Run 1, which readers saw before, is pruned")
                .doesNotContain("Compare with");
    }

    @Test
    void oneChoiceFiltersWindowsRefusalsRestatementsAndDiffs() {
        apply("", "{type: tumbling, size: 1h}", "late: {allowed: 2d}");
        bench.load("s", HEADER + "a,2026-01-03T23:30Z,x,1\nb,2026-01-04T00:30Z,x,2\nc,2026-01-05,x,0\n");
        bench.run();
        bench.tidemark("close", "p", "--through", "2026-01-04", "--name", "third")
                .succeeded();
        bench.load("s", HEADER + """
                d,2026-01-03T23:40Z,x,10
                e,2026-01-03T23:40Z,,20
                f,2026-01-03T23:40Z,NULL,30
                g,2026-01-04T00:40Z,x,40
                h,2026-01-01T23:59:59.5Z,x,1
                i,2026-01-01T10:00Z,y,1
                j,2026-01-02T00:00Z,x,1
                """);
        bench.rows("insert into tidemark_in.s (id, at, k, v) values ('k', '2026-01-03T23:50Z', '', 50)");
        bench.run();

        Map<String, String> tables = Map.of(
                "/runs/2?",
                "windows",
                "/runs/2?x=&",
                "restatements",
                "/diff?old=1&new=2&",
                "differences",
                "/pipelines/p/restatements?",
                "restatements",
                "/pipelines/p/adjustments?close=third&",
                "adjustments");
        tables.forEach((page, table) -> {
            String day = page + "from=2026-01-03&to=2026-01-03";
            assertThat(site.rows(day, table)).as(page).hasSize(4);
            assertThat(site.rows(day + "&group.k=x", table))
                    .singleElement()
                    .asString()
                    .contains("11");
            assertThat(site.rows(day + "&group.k=NULL", table))
                    .singleElement()
                    .asString()
                    .contains("|20");
            assertThat(site.rows(day + "&group.k=%22NULL%22", table))
                    .singleElement()
                    .asString()
                    .contains("|30");
            assertThat(site.rows(day + "&group.k=%22%22", table))
                    .singleElement()
                    .asString()
                    .contains("|50");
            assertThat(site.rows(day + "&group.k=%27+or+true--", table)).isEmpty();
            assertThat(site.page(400, page + "from=soon&group.k=%3Cb%3E"))
                    .contains("value=\"soon\"", "value=\"&lt;b>\"");
            assertThat(site.page(400, page + "group.kk=x")).contains("Did you mean");
        });
        assertThat(site.rows("/runs/2?to=2026-01-01", "rejects"))
                .map(row -> row.split("\\|", -1)[1])
                .containsExactly("h", "i");
        assertThat(site.rows("/runs/2?group.k=x", "rejects"))
                .map(row -> row.split("\\|", -1)[1])
                .containsExactly("h", "j");

        assertThat(site.links("/diff?old=1&new=2", "differences", "start="))
                .map(window ->
                        String.join(";", site.rows(window, "blamed")).replaceAll("\\|2026.*added|\\|new_event.*", ""))
                .containsExactlyInAnyOrder("d|10", "e|20", "f|30", "g|40", "k|50");
        assertThat(site.links("/runs/2", "rejects", "/window"))
                .hasSize(3)
                .allSatisfy(window -> assertThat(site.rows(window, "events"))
                        .singleElement()
                        .asString()
                        .endsWith("|refused"));
        assertThat(site.page(200, "/runs/2/window?start=2026-01-03T23:00Z&end=2026-01-04T00:00Z&group.k=x"))
                .contains("Closed as third");
        assertThat(site.page(200, "/runs/2/window?start=2026-01-04T00:00Z&end=2026-01-04T01:00Z&group.k=x"))
                .doesNotContain("Closed as");
        assertThat(site.page(404, "/diff?old=1&new=9")).contains("There is no run 9", "name=\"new\" value=\"9\"");
    }

    @Test
    void anEventIsFoundByItsIdWithEveryVersion() {
        apply(
                ", changes: {}",
                "{type: tumbling, size: 1h}",
                "late: {allowed: 2h}\n  q: {from: p, window: {type: tumbling, size: 1d}, group_by: [k], aggregates: {total: sum(total)}, late: {allowed: forever}}");
        bench.load("s", HEADER + """
                a&b,2026-01-01T09:00Z,x,1
                a&b,2026-01-01T09:10Z,y,2
                c,2026-01-01T20:00Z,x,4
                a&b,2026-01-01T20:00Z,z,8
                """);
        bench.run();

        String event = "/runs/1/event?id=a%26b";
        assertThat(site.page(200, event))
                .contains("no: arrival 1 took it out", "Arrival 3", "would replace had closed");
        assertThat(site.rows(event, "results2")).singleElement().asString().contains("|y|2|");
        assertThat(site.links(event, "refusals3", "from="))
                .singleElement()
                .satisfies(list -> assertThat(site.rows(list, "windows"))
                        .singleElement()
                        .asString()
                        .contains("|y|2|"));
        assertThat(site.rows("/runs/2/event?id=a%26b", "onward1"))
                .singleElement()
                .asString()
                .startsWith("2026-01-01 00:00:00|2026-01-02 00:00:00|y|2|");
        assertThat(site.page(404, "/runs/1/event?id=zz")).contains("no such event", "value=\"zz\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", changes: {}"})
    void aPartlyLateEventIsToldFromARefusedOne(String ofStream) {
        apply(ofStream, "{type: sliding, size: 10m, slide: 3m}", "late: {allowed: 1m}");
        Random random = new Random(21);
        bench.load(
                "s",
                HEADER
                        + IntStream.range(0, 90)
                                .mapToObj(i -> random.nextInt(ofStream.isEmpty() ? 1_000_000 : 70) + ","
                                        + Instant.ofEpochSecond(60L * (i + 20 - random.nextInt(16))) + ",x," + i + "\n")
                                .collect(joining()));
        assertThat(bench.run().out()).contains("left out (", "closed windows left out a row");

        List<String> expected = bench.rows("""
                select _arrival_index || case _outcome when 'late' then ' late' else ' partly late' end
                from tm_p.rejects join tm_p.trace using (_arrival_index) order by _arrival_index""");
        List<String> listed = IntStream.rangeClosed(1, expected.size() / PageAddress.PAGE_ROWS + 1)
                .boxed()
                .flatMap(number -> site.rows("/runs/1?rejects=" + number, "rejects").stream())
                .map(row -> row.split("\\|", -1))
                .map(cells -> cells[0] + " " + cells[4])
                .toList();
        assertThat(listed).isEqualTo(expected);

        long partly = expected.stream()
                .distinct()
                .filter(row -> row.endsWith("partly late"))
                .count();
        long late = Long.parseLong(bench.value("select late from tidemark.runs"));
        assertThat(List.of(partly, late)).allMatch(count -> count > 5);
        String page = site.page(200, "/runs/1");
        assertThat(page).contains(partly + " events of those listed here are partly late");
        assertThat(site.page(200, "/runs/1?group.k=y")).doesNotContain("partly late");
        assertThat(marks(page, "late")).isEqualTo(late);
        assertThat(marks(page, "partly-late")).isEqualTo(partly);
    }

    /** Counts the marks in the first chart. The path before it is the legend's. */
    private static long marks(String page, String style) {
        return Site.matches(page, "<path class=\"" + style + "\" d=\"([^\"]+)")
                .get(1)
                .chars()
                .filter(letter -> letter == 'M')
                .count();
    }

    @Test
    void everyLinkOfEveryKindOfPipelineLeadsToAPage() {
        bench.apply("""
                streams:
                  a: {id: id, time: at, columns: {id: text, at: timestamp, k: integer}}
                  b: {time: at, columns: {at: timestamp, k: integer}}
                dimensions:
                  d: {key: [k], columns: {k: integer, city: text}}
                pipelines:
                  sessions: {from: a, window: {type: session, gap: 1m}, group_by: [k], aggregates: {n: count}, late: {allowed: 0s}}
                  hours: {from: a, lookups: [{dimension: d, select: [city]}], window: {type: tumbling, size: 1h}, group_by: [city], aggregates: {n: count}, late: {allowed: forever}}
                  days: {from: hours, window: {type: tumbling, size: 2h}, group_by: [city], aggregates: {n: sum(n)}, late: {allowed: 0s}}
                  joined: {from: a, join: {stream: b, match: [k], between: [0s, 1m], type: left, select: {other: at}}, late: {allowed: 0s}}
                  plain: {from: a}
                  counted: {from: plain, window: {type: tumbling, size: 1h}, group_by: [k], aggregates: {n: count}, late: {allowed: 0s}}
                """);
        bench.load("d", "k,city\n1,Oslo\n");
        bench.load("a", "id,at,k\nx,2026-01-01T09:00Z,1\ny,2026-01-01T15:00Z,1\n");
        bench.load("b", "at,k\n2026-01-01T09:00:30Z,1\n2026-01-01T15:00Z,2\n");
        bench.run();
        bench.load("a", "id,at,k\nz,2026-01-01T09:00:10Z,1\nx,2026-01-01T09:00Z,1\nw,2026-01-01T18:00Z,2\n");
        bench.run();

        Set<String> seen = new HashSet<>(Set.of("/"));
        Deque<String> waiting = new ArrayDeque<>(seen);
        while (!waiting.isEmpty()) {
            Site.matches(site.page(200, waiting.remove()), "<a [^>]*href=\"(/[^\"#]*)\"(?! tabindex)").stream()
                    .map(link -> link.replace("&amp;", "&"))
                    .filter(seen::add)
                    .forEach(waiting::add);
        }
        assertThat(seen)
                .anyMatch(link -> link.contains("/event?seq="))
                .anyMatch(link -> link.matches("/diff.*start=.*"));
        String days = "/runs/" + bench.value("select run_id from tidemark.runs where is_current and pipeline = 'days'");
        assertThat(site.rows(days + "?group.city=Oslo", "rejects"))
                .singleElement()
                .asString()
                .contains("|Oslo|late|");
        assertThat(site.rows(days + "?group.city=Bergen", "rejects")).isEmpty();
        String sessions =
                "/runs/" + bench.value("select run_id from tidemark.runs where is_current and pipeline = 'sessions'");
        assertThat(site.links(sessions, "rejects", "from="))
                .singleElement()
                .satisfies(list -> assertThat(site.rows(list, "windows"))
                        .singleElement()
                        .asString()
                        .startsWith("2026-01-01 09:00:00"));
        assertThat(site.page(400, sessions + "?group.k=one")).contains("does not fit its column", "value=\"one\"");
    }

    @Test
    void aMistypedAddressGetsAPageButTheApiStillAnswersInJson() {
        assertThat(site.page(404, "/run/%3Cb%3E"))
                .contains("There is no page at")
                .doesNotContain("<b>");
        assertThat(new Client(site.url())
                        .get("/v1/run")
                        .was(404)
                        .json()
                        .get("error")
                        .asString())
                .contains("no such route");
    }
}
