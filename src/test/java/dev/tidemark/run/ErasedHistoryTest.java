package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.definition.Micros;
import dev.tidemark.erasure.Eraser;
import dev.tidemark.erasure.ErasureRequest;
import dev.tidemark.model.RunReport;
import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random histories, with voids, restated dimensions, edited definitions and runs of the past, and then erasures. */
class ErasedHistoryTest {
    private static final RunResources RESOURCES = new RunResources(2, 8, 8);

    @RegisterExtension
    final Workbench bench = new Workbench();

    private void erase(ErasureRequest request) {
        new Eraser(bench.database(), Map.of(), RESOURCES, Progress.SILENT).erase(request, null, warning -> {});
    }

    private void declarePersonal() {
        bench.apply(bench.value("select source from tidemark_store.definitions order by definition_id desc limit 1")
                .replace("time: at,", "time: at, personal: {subject: k},")
                .replace("{key: [k],", "{key: [k], personal: {subject: k, columns: [city]},"));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyRebuiltRunHasTheRowsOfItsRerun(long seed) {
        Nights nights = new Nights(bench, seed);
        nights.events("s", 40, 0);
        nights.restatePlace(20);
        List<RunReport> reports = new ArrayList<>();
        for (int night = 0; night < 5; night++) {
            IntStream.range(0, 3).forEach(step -> nights.doAnything());
            if (nights.toss()) {
                nights.edit();
            }
            RunRequest request = RunRequest.of(List.of()).withFinish(nights.toss());
            reports.addAll(Nights.run(
                    bench.database(),
                    RESOURCES,
                    nights.toss()
                            ? request.on(
                                    new RunRequest.Past(null, Micros.of(Instant.parse("2026-01-01T00:00:15Z")), false))
                            : request));
        }
        declarePersonal();

        erase(new ErasureRequest.OfSubjects(Map.of("k", Set.of("k1"))));
        erase(
                seed % 2 == 0
                        ? new ErasureRequest.OlderThan(0, List.of())
                        : new ErasureRequest.OfSubjects(Map.of("k", Set.of("k3"))));

        Runner runner = new Runner(bench.database(), RESOURCES, Progress.SILENT);
        for (RunReport report : reports) {
            RunReport again = runner.rerun(report.run(), null);
            assertThat(again.run().fingerprint())
                    .isEqualTo(bench.value("select fingerprint from tidemark.runs where run_id = "
                            + report.run().id()));
            assertThat(Nights.everything(bench, report))
                    .isEqualTo(Nights.everything(bench, again))
                    .noneMatch(row -> row.contains("\"k1\""));
        }
    }

    @Test
    void runsAreRebuiltFromTheLastCheckpointBeforeTheFirstErasedRow() {
        Nights nights = new Nights(bench, 1);
        bench.load("places", "k,city,since,until,seen\nk9,Oslo,2025-01-01,,2025-01-01\n");
        nights.events("s", 50, 0);
        Nights.run(bench.database(), RESOURCES, RunRequest.of(List.of("sorted", "tumbling")));
        bench.load("s", "id,src,k,v,at,seen\nnew,g0,k9,1,2026-01-01T00:10:00Z,2026-01-01T00:10:00Z\n");
        Nights.run(bench.database(), RESOURCES, RunRequest.of(List.of("sorted", "tumbling")));
        declarePersonal();

        erase(new ErasureRequest.OfSubjects(Map.of("k", Set.of("k9"))));

        // The first run of tumbling had read the dimension's row, but had not used it.
        assertThat(
                        bench.rows(
                                "select r ->> 'run_id', r ->> 'rebuilt_from', r -> 'old_fingerprint' = r -> 'new_fingerprint' from tidemark.erasures, jsonb_array_elements(runs) as r"))
                .containsExactly("2|50|t", "3|50|f", "4|50|f");
        List.of("1", "2", "3", "4").forEach(run -> bench.tidemark("verify", run).succeeded());
    }
}
