package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.app.Prune;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.testing.Workbench;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many runs of one pipeline, which share segments and pass on their de-duplication keys. */
class LongHistoryTest {
    private static final RunResources DENSE = new RunResources(1, 8, 8);
    private static final RunRequest NIGHTLY = RunRequest.of(List.of("tumbling"));

    @RegisterExtension
    final Workbench bench = new Workbench();

    private RunReport run(RunRequest request) {
        return Nights.run(bench.database(), DENSE, request).get(0);
    }

    private long number(String query) {
        return Long.parseLong(bench.value(query));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void everyKeptRunShowsItsOwnRowsWhateverIsRunOrPrunedAroundIt(long seed) {
        Nights nights = new Nights(bench, seed);
        Random random = new Random(seed);
        nights.events("s", 30, 0);
        Run last = run(NIGHTLY).run();
        Map<String, String> shown = new HashMap<>();
        for (int step = 0; step < 45; step++) {
            switch (random.nextInt(9)) {
                case 0 -> new Runner(bench.database(), DENSE, Progress.SILENT).rerun(last, null);
                case 1 ->
                    run(NIGHTLY.on(new RunRequest.Past(last.cut(), last.cut().until(), /* promote= */ false)));
                case 2, 3 -> new Prune(bench.application(), random.nextInt(4), 0).prune("tumbling");
                case 4 ->
                    bench.tidemark("label", "current", "kept-" + step, "--pipeline", "tumbling")
                            .succeeded();
                default -> {
                    nights.doAnything();
                    nights.events("s", 10, 0);
                    Run run =
                            run(NIGHTLY.withFromScratch(random.nextInt(8) == 0)).run();
                    last = nights.toss() ? run : last;
                }
            }
            for (String kept : bench.rows("""
                    select run_id, rows = (select count(*) from tm_tumbling.trace_by_run where _run_id = run_id),
                           (select md5(string_agg(w::text, '' order by w::text)) from tm_tumbling.windows_by_run as w where _run_id = run_id)
                    from tidemark.runs where not is_pruned""")) {
                assertThat(kept)
                        .contains("|t|")
                        .isEqualTo(shown.computeIfAbsent(kept.replaceFirst("\\|.*", ""), id -> kept));
            }
            assertThat(
                            bench.rows(
                                    "select segment_id from tidemark_store.segments except select segment_id from tidemark_store.segments_by_run"))
                    .isEmpty();
        }
        bench.tidemark("rerun", "current", "--pipeline", "tumbling").succeeded();
    }

    @Test
    void theCatalogGrowsInStepWithTheRunsAndKeysAreStillRemembered() {
        Nights nights = new Nights(bench, 1);
        int runs = 60;
        for (int run = 0; run < runs; run++) {
            nights.events("s", 6, -1);
            run(NIGHTLY);
        }

        assertThat(number("select count(*) from tidemark_store.run_segments")).isEqualTo(2L * runs);
        assertThat(number("select count(*) from tidemark_store.state_blocks where kind = 'keys'"))
                .isLessThan(20);
        assertThat(number("select duplicate from tidemark.runs where is_current"))
                .isPositive()
                .isEqualTo(number("select count(*) - count(distinct id) from tidemark_in.s"));
    }

    /** Checkpoints outlive a release of Tidemark, so only the state's format number says whether one can be read. */
    @Test
    void savedStatesKeepTheBytesOfTheirFormat() {
        Nights nights = new Nights(bench, 1);
        nights.restatePlace(100);
        nights.events("s", 60, 0);
        nights.events("r", 30, 10);
        Nights.run(bench.database(), RunResources.withThreads(1), RunRequest.of(List.of()));

        assertThat(bench.value(
                        "select (select max(state_format) from tidemark_store.runs), md5(string_agg(data, '' order by data))"
                                + " from tidemark_store.state_blocks"))
                .as("If the saved bytes have changed, raise Replay.STATE_FORMAT, and then renew this hash")
                .isEqualTo("1|88a30bcd0bf89d2c6d28ab691ac34a66");
    }
}
