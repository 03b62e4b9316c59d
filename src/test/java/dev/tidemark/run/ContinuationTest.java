package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.testing.Formats;
import dev.tidemark.testing.Workbench;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContinuationTest {
    private static final RunResources DENSE = new RunResources(2, 6, 6);

    @RegisterExtension
    final Workbench bench = new Workbench();

    private RunReport run(String pipeline) {
        return Nights.run(bench.database(), DENSE, RunRequest.of(List.of(pipeline)))
                .get(0);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void continuedRunsEqualRunsFromScratchOverSplitsRestatementsVoidsAndEdits(long seed) {
        Nights nights = new Nights(bench, seed);
        nights.events("s", 40, 0);
        nights.events("r", 20, 10);
        nights.restatePlace(40);
        List<Run.Start> starts = new ArrayList<>();
        for (int night = 0; night < 9; night++) {
            nights.doAnything();
            nights.doAnything();
            nights.edit();
            for (RunReport continued :
                    Nights.run(bench.database(), DENSE, RunRequest.of(List.of()).withFinish(nights.toss()))) {
                RunReport whole = new Runner(bench.database(), RunResources.withThreads(1), Progress.SILENT)
                        .rerun(continued.run(), null);

                assertThat(Nights.everything(bench, continued)).isEqualTo(Nights.everything(bench, whole));
                assertThat(continued.run().fingerprint()).isEqualTo(whole.run().fingerprint());
                assertThat(continued.figures().sources())
                        .isEqualTo(whole.figures().sources());
                starts.add(continued.run().start());
            }
        }

        assertThat(starts).anyMatch(start -> start.index() > 0 && start.rewound() == 0);
        assertThat(starts).anyMatch(start -> start.index() > 0 && start.rewound() > 0);
        assertThat(starts).anyMatch(start -> "the definition has changed".equals(start.reason()));
    }

    @Test
    void aWaitingRowMeetsItsPartnerAfterTheKeysOfTheMatchAreReordered() {
        String row = "id,src,k,v,at,seen\ne,g,k,1,2026-01-01,2026-01-01\n";
        bench.apply(Nights.YAML);
        bench.load("s", row);
        run("joined");
        bench.apply(Nights.YAML.replace("{k: k, src: src}", "{src: src, k: k}"));
        bench.load("r", row);
        run("joined");

        assertThat(bench.rows("select _status from tm_joined.matches")).containsExactly("matched");
    }

    @Test
    void twoSourcesAreNotOneWithACommaInItsName() {
        bench.apply(Nights.YAML.replace("source: src,", "source: src, sources: ['a, b'],"));
        bench.load("s", "id,src,k,v,at,seen\ne,a,k,1,2026-01-01,2026-01-01\n");
        run("sorted");
        bench.apply(Nights.YAML.replace("source: src,", "source: src, sources: [a, b],"));

        assertThat(run("sorted").run().start().reason()).isEqualTo("the definition has changed");
    }

    @Test
    void aNightStoresOnlyWhatArrivedThatNight() {
        Nights nights = new Nights(bench, 1);
        nights.events("s", 200, 0);
        bench.run("tumbling", "--finish");
        nights.events("s", 10, 0);

        assertThat(bench.run("tumbling").out()).contains("10 rows, continuing after the first 200");
        assertThat(bench.value(Formats.storedEvents("tumbling_1"))).isEqualTo("210");
    }

    @Test
    void aRestatementRewindsOnlyAsFarAsItMustAndSaysWhy() {
        Nights nights = new Nights(bench, 1);
        nights.events("s", 400, 0);
        run("tumbling");
        nights.restatePlace(20);
        long affected = Long.parseLong(bench.value("select 400 - min(_arrival_index) from tm_tumbling.enriched"
                + " where at >= (select since from tidemark_in.places)"));

        Run.Start start = run("tumbling").run().start();

        assertThat(start.rewound()).isBetween(affected, 2 * affected);
        assertThat(start.reason()).startsWith("places was restated from 2026-01-01T");
    }

    @Test
    void aNewKeyRewindsOnlyIfALookupHadMissed() {
        Nights nights = new Nights(bench, 1);
        bench.load("kinds", "v,kind\n0,a\n1,a\n2,a\n3,a\n4,a\n5,a\n");
        nights.events("s", 60, 0);
        run("sessions");

        bench.load("kinds", "v,kind\n6,b\n");
        assertThat(run("sessions").run().start().rewound()).isPositive();
        bench.load("kinds", "v,kind\n7,b\n");
        assertThat(run("sessions").run().start().index()).isEqualTo(60);
        bench.load("kinds", "v,kind\n0,b\n");
        assertThat(run("sessions").run().start()).isEqualTo(new Run.Start(0, 60, "kinds was restated for all time"));
    }

    @Test
    void repeatedVersionsAndANewReleaseRewindNothing() {
        String places =
                "k,city,since,until,seen\nk0,Oslo,2025-01-01,2026-01-01T00:00:09,%1$s\nk0,Molde,2026-01-01T00:00:09,,%1$s\n";
        Nights nights = new Nights(bench, 1);
        bench.load("places", places.formatted("2025-01-01"));
        bench.load("kinds", "v,kind\n0,a\n1,b\n");
        nights.events("s", 60, 0);
        run("tumbling");
        run("sessions");

        bench.load("places", places.formatted("2026-02-01"));
        bench.load("kinds", "v,kind\n1,b\n0,c\n0,a\n");
        bench.rows("update tidemark_store.runs set tidemark_version = '0.0.1'");

        for (String pipeline : List.of("tumbling", "sessions")) {
            assertThat(run(pipeline).run().start()).isEqualTo(new Run.Start(60, 0, null));
            bench.tidemark("rerun", "current", "--pipeline", pipeline).succeeded();
            bench.tidemark(
                            "diff",
                            "current",
                            bench.value("select max(run_id) from tidemark.runs"),
                            "--pipeline",
                            pipeline)
                    .succeeded();
        }
        bench.rows("update tidemark_store.runs set state_format = 0");
        assertThat(run("tumbling").run().start())
                .isEqualTo(new Run.Start(0, 60, "Tidemark now saves its state in another format"));
    }

    @Test
    void aRepeatThatNowWinsOverALaterVersionRewindsToThatVersion() {
        Nights nights = new Nights(bench, 1);
        bench.load(
                "places",
                "k,city,since,until,seen\nk0,Oslo,2025-01-01,,2025-01-01\nk0,Molde,2026-01-01T00:01:00,,2025-02-01\n");
        nights.events("s", 200, 0);
        run("tumbling");

        bench.load("places", "k,city,since,until,seen\nk0,Oslo,2025-01-01,,2025-03-01\n");
        Run.Start start = run("tumbling").run().start();

        assertThat(start.index()).isPositive();
        assertThat(start.reason()).isEqualTo("places was restated from 2026-01-01T00:01:00Z");
        assertThat(bench.rows("select distinct city from tm_tumbling.enriched where k = 'k0'"))
                .containsExactly("Oslo");
    }

    @Test
    void aChangeThatDecidesNoRowRewindsNothing() {
        new Nights(bench, 1).events("s", 30, 0);
        run("tumbling");

        bench.apply(Nights.YAML.replace(
                "  tumbling:\n",
                "  tumbling:\n    finish: true\n    checks: {c: {kind: late, max: 1, severity: warn}}\n"));
        assertThat(run("tumbling").run().start().index()).isEqualTo(30);
        bench.apply(Nights.YAML.replace("allowed: 5s", "allowed: 6s"));
        assertThat(run("tumbling").run().start()).isEqualTo(new Run.Start(0, 30, "the definition has changed"));
    }

    @Test
    void savedStatesThinOutOverManyNights() {
        Nights nights = new Nights(bench, 1);
        for (int night = 0; night < 40; night++) {
            nights.events("s", 3, 0);
            run("sorted");
        }

        assertThat(Integer.parseInt(bench.value(
                        "select count(distinct segment_id) from tidemark_store.state_blocks where kind = 'state'")))
                .isBetween(5, 16);
    }

    @Test
    void untilAndCutReplayThePastWithoutBecomingCurrent() {
        Nights nights = new Nights(bench, 1);
        nights.events("s", 50, 0);
        nights.restatePlace(100);
        bench.run("tumbling");
        String first = bench.fingerprint("tumbling");
        nights.events("s", 50, -5);
        bench.run("tumbling");
        String second = bench.fingerprint("tumbling");
        String lastArrival = bench.value("select max(seen) from tm_tumbling.enriched_by_run where _run_id = 1");

        for (List<String> option :
                List.of(List.of("--cut", "1"), List.of("--until", lastArrival.replace("+00", "Z")))) {
            assertThat(bench.run("tumbling", option.get(0), option.get(1)).out())
                    .contains(first, "not current");
            assertThat(bench.fingerprint("tumbling")).isEqualTo(second);
        }
        assertThat(bench.run("tumbling", "--until", "2026-01-01T00:00:09", "--json")
                        .json()
                        .at("/0/rows")
                        .asString())
                .isEqualTo(bench.value("select count(*) from tidemark_in.s where seen <= '2026-01-01 00:00:09'"));
        bench.tidemark("rerun", "5").succeeded();
        bench.run("tumbling", "--cut", "1", "--promote");
        assertThat(bench.fingerprint("tumbling")).isEqualTo(first);
        assertThat(bench.run("tumbling").out()).contains("0 rows, continuing after the first 100", second);
        bench.tidemark("run", "--until", "yesterday").failed(2, "--until takes a time");
    }
}
