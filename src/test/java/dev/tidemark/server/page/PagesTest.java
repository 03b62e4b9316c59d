package dev.tidemark.server.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Client;
import dev.tidemark.testing.Workbench;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PagesTest {

    @RegisterExtension
    @Order(1)
    final Workbench bench = new Workbench();

    @RegisterExtension
    @Order(2)
    final Site site = new Site(bench);

    @Test
    void emptyPagesSayWhatToDo() {
        assertThat(site.page(200, "/")).contains("tidemark apply");

        bench.apply(Signups.DEFINITION.replace("plain: {", "plain: {schedule: {cron: '0 2 29 2 *'}, "));
        assertThat(site.page(200, "/")).contains("never run", "tidemark run by_city", "0 2 29 2 *", "Next firing");
        assertThat(site.page(200, "/pipelines/by_city")).contains("has not run yet");
        assertThat(site.page(200, "/pipelines/by_city/tune?replay=on")).contains("nothing to measure");

        bench.run("by_city");
        assertThat(site.page(200, "/runs/1")).contains("No row reached a window");
        assertThat(site.page(200, "/diff?old=1&new=1")).contains("equal windows, and the same fingerprint");
    }

    @Test
    void pagesAndMetricsShowACancelledRowAndTheWindowThatItEmptied() {
        bench.apply("""
                streams:
                  s: {id: id, time: at, changes: {deleted: gone}, columns: {id: text, at: timestamp, gone: boolean}}
                pipelines:
                  p: {from: s, window: {type: tumbling, size: 1m}, aggregates: {n: count}, late: {allowed: 1h}}
                """);
        bench.load("s", "id,at,gone\na,2026-01-01T09:00Z,\nb,2026-01-01T09:05Z,\n");
        bench.run();
        bench.load("s", "id,at,gone\na,2026-01-01T09:00Z,true\n");
        bench.run();

        assertThat(site.page(200, "/runs/1")).doesNotContain("cancelled");
        assertThat(site.page(200, "/runs/2")).contains("cancelled");
        assertThat(site.page(200, "/runs/2/window?start=2026-01-01T09:00Z&end=2026-01-01T09:01Z"))
                .contains("taken out all", "retraction", "replaced");
        assertThat(site.page(200, "/diff?old=1&new=2")).contains("A later row deleted an event");
        assertThat(new Client(site.url()).get("/metrics").body())
                .contains("tidemark_pipeline_rows{outcome=\"cancelled\",pipeline=\"p\"} 1.0");
    }

    @Test
    void aRunsPageShowsWhatItRestatedEvenAfterItIsPruned() {
        bench.apply("""
            streams:
              s: {time: at, columns: {at: timestamp, k: text}}
            pipelines:
              p: {from: s, window: {type: tumbling, size: 1d}, group_by: [k], aggregates: {n: count}, late: {allowed: forever}}
            """);
        bench.load("s", "at,k\n2026-01-01,a\n2026-01-03,a\n");
        bench.run();
        bench.tidemark("close", "p", "--through", "2026-01-02", "--name", "first")
                .succeeded();
        bench.load("s", "at,k\n2026-01-01,<b>\n");
        bench.run();
        bench.run();
        bench.tidemark("prune", "--keep", "0").succeeded();

        assertThat(site.page(200, "/runs/1")).contains("Closed as first").doesNotContain("Restatements");
        assertThat(site.page(200, "/runs/2")).contains("1 window of a closed period moved", "&lt;b&gt;", "new_event");
    }

    @Test
    void aWrongAddressGetsAPageThatSaysWhy() {
        Signups.replay(bench);
        bench.run("plain");

        assertThat(site.page(404, "/runs/9")).contains("There is no run 9");
        assertThat(site.page(404, "/runs/%3Cb%3E")).contains("&lt;b&gt;").doesNotContain("<b>");
        assertThat(site.page(404, "/pipelines/by_citi")).contains("Did you mean");
        assertThat(site.page(404, "/pipelines/plain/tune")).contains("nothing to tune");
        assertThat(site.page(404, "/runs/3/window")).contains("has no windows");
        assertThat(site.page(
                        404, "/runs/2/window?start=2026-01-01T09:00Z&end=2026-01-01T09:01Z&group.city=%27+or+true--"))
                .contains("no such window");
        assertThat(site.page(400, "/runs/2/window?start=soon&end=later")).contains("soon");
        assertThat(site.page(400, "/runs/2/window?start=%00")).contains("NUL");
        assertThat(site.page(400, "/runs/2?from=2026-02-30")).contains("takes a time in UTC");
        assertThat(site.page(400, "/runs/2?windows=-1")).contains("takes a whole number");
        assertThat(site.page(400, "/runs/2?first=6")).contains("from 0 to 5");
        assertThat(site.page(400, "/diff?old=1")).contains("lacks the parameter");
        assertThat(site.page(400, "/diff?old=1&new=3")).contains("two runs of one pipeline");
        assertThat(site.page(400, "/pipelines/by_city/tune?replay=on&delay=-1s"))
                .contains("no duration");
        assertThat(site.page(200, "/runs/2?windows=999999999999999")).contains("The table ends before this page");
    }

    @Test
    void theCurveIsReplayedOnlyOnRequestAndOneAtATime() {
        Signups.replay(bench);
        PageAddress address = PageAddress.tune("by_city")
                .with("replay", "on")
                .with("delay", "0s")
                .with("allowed", "5m");
        Semaphore turn = new Semaphore(0);

        assertThatThrownBy(() -> TunePage.read(bench.application(), "by_city", address, false, turn))
                .hasMessageContaining("Another curve");
        assertThat(TunePage.read(bench.application(), "by_city", address, true, turn)
                        .result())
                .isNull();
        assertThat(site.page(200, "/pipelines/by_city/tune")).doesNotContain("Rows refused");
        assertThat(site.page(200, address.toString())).contains("20.00% (1)");
        assertThat(site.page(200, address.toString())).contains("20.00% (1)");
    }

    @Test
    void aLongRunIsSampledAndItsPagesHoldEveryWindowOnce() {
        bench.apply(Signups.DEFINITION);
        bench.rows("""
                insert into tidemark_in.signups (id, at, city)
                select n, timestamptz '2026-01-01Z' + (n - case when n % 1000 = 999 then 900 else 0 end) * interval '1s', n % 2
                from generate_series(0, 59999) as n""");
        bench.run("by_city");
        bench.run("by_city", "--from-scratch");

        assertThat(site.page(200, "/runs/2"))
                .contains("a sample of 8,000", "2,000 windows")
                .hasSizeLessThan(300_000);
        assertThat(Site.matches(site.page(200, "/runs/2?rejects=3"), "class=\"number\">(\\d+999)<"))
                .hasSize(10)
                .startsWith("50999")
                .endsWith("59999");
        List<String> listed = new ArrayList<>();
        for (int number = 1; number <= 17; number++) {
            listed.addAll(Site.matches(
                    site.page(200, "/runs/2?last=0&to=2026-01-01+03:19&windows=" + number),
                    "href=\"(/runs/2/window[^\"]+)"));
        }
        assertThat(listed).hasSize(400).doesNotHaveDuplicates().isSorted();
    }

    @Test
    void everyKindOfPipelineHasItsPages() {
        bench.apply("""
                streams:
                  a: {time: at, columns: {at: timestamp, k: text}}
                  b: {time: at, columns: {at: timestamp, k: text}}
                dimensions:
                  d: {key: [k], columns: {k: text, v: text}}
                  e: {key: [k], columns: {k: text, w: text}}
                pipelines:
                  sessions: {from: a, window: {type: session, gap: 1m}, aggregates: {most: max(k)}, late: {allowed: forever}}
                  months: {from: a, window: {type: calendar, unit: month, zone: Europe/Berlin}, aggregates: {n: count}, late: {allowed: 0s}}
                  sliding: {from: a, window: {type: sliding, size: 2m, slide: 1m}, group_by: [at], aggregates: {n: count}, late: {allowed: 0s}}
                  joined: {from: a, join: {stream: b, match: [k], between: [0s, 1m], type: left, select: {other: at}}, late: {allowed: 0s}}
                  sorted: {from: a, sort: true}
                  spans: {from: d, lookups: [{dimension: e, select: [w]}]}
                """);
        bench.run();
        bench.load("a", "at,k\n2026-01-01T00:00:00Z,x\n2026-03-01T00:00:00Z,y\n");
        bench.load("b", "at,k\n2026-01-01T00:00:30Z,x\n");
        bench.load("d", "k,v\nx,1\n");
        bench.run();

        int stories = 0;
        for (int id = 7; id <= 12; id++) {
            String run = site.page(200, "/runs/" + id);
            for (String story : Site.matches(run, "href=\"(/runs/\\d+/window[^\"]+)")) {
                assertThat(site.page(200, story.replace("&amp;", "&"))).contains("counted");
                stories++;
            }
            assertThat(site.page(200, "/diff?events=on&old=" + (id - 6) + "&new=" + id))
                    .contains("added");
        }
        assertThat(stories).isEqualTo(8);
    }
}
