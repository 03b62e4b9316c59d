package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Case;
import dev.tidemark.testing.Workbench;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TidemarkTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void aProgramOnAnEmbeddedDatabaseLearnsThatARunWasBlocked() {
        try (Tidemark tidemark = Tidemark.embedded(bench.folder().resolve("home"))) {
            tidemark.apply(Path.of(bench.file("tidemark.yaml", """
        streams: {s: {time: at, columns: {at: timestamp}}}
        pipelines:
          good: {from: s}
          bad: {from: s, checks: {never: {kind: sql, query: select 1, severity: block}}}
        """)));
            assertThat(tidemark.run("good", "bad"))
                    .extracting(RunResult::isBlocked)
                    .containsExactly(false, true);
        }
    }

    @Test
    void aProgramAppliesLoadsRunsAndReruns() {
        Path example = Case.named("02-corrections").folder();
        try (Tidemark tidemark = Tidemark.connect(bench.url())) {
            assertThat(tidemark.apply(example.resolve("tidemark.yaml"))).contains("added stream signups");
            assertThat(tidemark.load("signups", example.resolve("signups.csv"))).isEqualTo(4);

            RunResult run = tidemark.run("refused").get(0);
            RunResult again = tidemark.rerun(run.id());

            assertThat(run.outcomes()).containsEntry("accepted", 3L).containsEntry("late", 1L);
            assertThat(run.isCurrent()).isTrue();
            assertThat(again.isCurrent()).isFalse();
            assertThat(again.fingerprint()).isEqualTo(run.fingerprint());
            assertThatThrownBy(() -> tidemark.run("refuse")).hasMessageContaining("Did you mean 'refused'?");
        }
    }

    @Test
    void aNullTimeIsRefusedRatherThanTakenAsNoBound() {
        assertThatThrownBy(() -> RunOptions.defaults().until(null)).isInstanceOf(NullPointerException.class);
    }

    @Test
    void useAfterCloseIsTheCallersFault() {
        Tidemark tidemark = Tidemark.connect(bench.url());
        tidemark.close();

        assertThatThrownBy(tidemark::status)
                .hasMessageContaining("has been closed")
                .extracting(failure -> ((TidemarkException) failure).kind())
                .isEqualTo(TidemarkException.Kind.INPUT);
    }

    @Test
    void everyFailureOfARunIsReportedAndTheOtherPipelinesStillRun() {
        bench.rows("create table a (at timestamptz); create table b (at timestamptz)");
        bench.apply("""
                streams:
                  a: {time: at, columns: {at: timestamp}, capture: {table: public.a, cursor: at, overlap: 1m}}
                  b: {time: at, columns: {at: timestamp}, capture: {table: public.b, cursor: at, overlap: 1m}}
                  c: {time: at, columns: {at: timestamp}}
                pipelines: {pa: {from: a}, also_a: {from: a}, pb: {from: b}, pc: {from: c}}
                """);
        bench.rows("drop table a, b");

        try (Tidemark tidemark = Tidemark.connect(bench.url())) {
            assertThatThrownBy(tidemark::run)
                    .hasMessageContaining("public.a")
                    .satisfies(first -> assertThat(first.getSuppressed())
                            .anyMatch(other -> other.getMessage().contains("public.b")));
            assertThat(tidemark.status("pc").get(0).currentRunId()).isPresent();
        }
    }

    @Test
    void aProgramRunsWithOptionsAndAuditsItsRuns() {
        try (Tidemark tidemark = Tidemark.connect(bench.url())) {
            tidemark.apply(Path.of(bench.file("tidemark.yaml", """
                    streams: {s: {id: id, time: at, arrival: seen, columns: {id: text, v: decimal, at: timestamp, seen: timestamp}}}
                    pipelines: {p: {from: s, window: {type: tumbling, size: 1d}, aggregates: {total: sum(v)}, late: {allowed: 1d}}}
                    """)));
            assertThat(tidemark.status().get(0).currentRunId()).isEmpty();
            bench.load("s", "id,v,at,seen\na,5,2026-01-01,2026-01-01\n");
            RunResult first = tidemark.run().get(0);
            bench.load("s", "id,v,at,seen\nb,0.5,2026-01-01,2026-01-02\n");

            StatusResult status = tidemark.status("p").get(0);
            assertThat(status.currentRunId()).contains(first.id());
            assertThat(status.watermark()).contains(Instant.parse("2026-01-01T00:00:00Z"));
            assertThat(status.pending()).isOne();
            assertThat(status.rowsNotReplayed()).isEqualTo(Map.of("s", 1L));

            RunOptions usual = RunOptions.defaults();
            int second =
                    tidemark.run(usual.finish().fromScratch().threads(1)).get(0).id();
            assertThat(tidemark.status().get(0).pending()).isZero();
            assertThat(bench.value("select resumed_index from tidemark_store.runs where run_id = " + second))
                    .isEqualTo("0");
            for (RunOptions past :
                    List.of(usual.cutOf(first.id()), usual.until(Instant.parse("2026-01-01T12:00:00Z")))) {
                RunResult again = tidemark.run(past, "p").get(0);
                assertThat(again.fingerprint()).isEqualTo(first.fingerprint());
                assertThat(again.isCurrent()).isFalse();
            }
            assertThat(tidemark.run(usual.cutOf(first.id()).promote()).get(0).isCurrent())
                    .isTrue();

            DiffResult diff =
                    tidemark.diff(first.id(), second, DiffOptions.defaults().withEvents());
            assertThat(diff.causes()).isEqualTo(Map.of("new_event", 1L));
            assertThat(diff.rows().get(0)).containsEntry("old_total", "5").containsEntry("new_total", "5.5");
            assertThat(diff.events())
                    .extracting(event -> event.get("_event_id"))
                    .containsExactly("b");
            assertThat(tidemark.diff(first.id(), second, DiffOptions.defaults().tolerance(BigDecimal.ONE))
                            .isEqual())
                    .isTrue();
            assertThat(tidemark.diff(first.id(), second, DiffOptions.defaults().limit(0))
                            .rows())
                    .hasSize(1);
            assertThatThrownBy(() -> DiffOptions.defaults().limit(-1)).hasMessageContaining("cannot be negative");

            assertThat(tidemark.verify(second).isIntact()).isTrue();
            bench.rows("update tidemark_out.p_1_windows set total = 6");
            assertThat(tidemark.verify(second).changedRelations()).containsExactly("tm_p.windows");
        }
    }
}
