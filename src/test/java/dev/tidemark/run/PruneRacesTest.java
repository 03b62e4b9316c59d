package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PruneRacesTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void run() {
        new Nights(bench, 1).events("s", 30, 0);
        bench.run("tumbling");
    }

    @Test
    void aRunWhoseSegmentsWerePrunedWhileItHadLostItsLockNeverBecomesCurrent() {
        Progress pruningAtTheEnd = new Progress() {
            @Override
            public void end() {
                bench.rows(
                        "select pg_terminate_backend(pid, 5000) from pg_locks join pg_stat_activity using (pid) where locktype = 'advisory' and usename = user");
                bench.tidemark("prune", "tumbling").succeeded();
            }
        };
        Runner runner = new Runner(bench.database(), RunResources.withThreads(1), pruningAtTheEnd);

        assertThatThrownBy(() ->
                        Nights.run(runner, RunRequest.of(List.of("tumbling")).withFromScratch(true)))
                .hasMessageContaining("lost its hold");

        assertThat(bench.value("select count(*), min(_run_id), max(_run_id) from tm_tumbling.trace_by_run"))
                .isEqualTo("30|1|1");
        assertThat(bench.value("select count(*) from tm_tumbling.trace")).isEqualTo("30");
    }

    /** The command has found its run, and waits for a lock on the view, when the run is pruned. */
    @ParameterizedTest
    @ValueSource(strings = {"export tumbling trace --run 1", "verify 1", "explain tumbling --seq 1 --run 1"})
    void aReaderThatHasBegunSeesTheWholeRun(String command) {
        String whole = bench.tidemark(command.split(" ")).succeeded().out();
        bench.run("tumbling", "--from-scratch");
        bench.rows("begin; alter view tm_tumbling.trace_by_run set (security_barrier = false)");
        CompletableFuture<Reply> reader = CompletableFuture.supplyAsync(
                () -> bench.tidemark(command.split(" ")), work -> new Thread(work).start());
        Processes.await(
                "the reader waits", () -> !bench.rows(Queries.WAITING_LOCKS).isEmpty());

        assertThat(bench.tidemark("prune", "tumbling", "--keep", "0")
                        .succeeded()
                        .out())
                .contains("pruned run 1");
        bench.rows("rollback");

        assertThat(reader.join().succeeded().out()).isEqualTo(whole);
    }

    @Test
    void aPublicationOfAllTablesStopsNoDeleting() {
        bench.asSuperuser("create publication everything for all tables");
        bench.run("tumbling", "--from-scratch");

        assertThat(bench.tidemark("prune", "--keep", "0").succeeded().out()).contains("pruned run 1");
    }
}
