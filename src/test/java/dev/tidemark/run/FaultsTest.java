package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.RunReport;
import dev.tidemark.store.Database;
import dev.tidemark.testing.FaultyProxy;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FaultsTest {
    private static final RunResources TWO_CHECKPOINTS = new RunResources(1, 30, 30);
    private static final RunRequest NIGHTLY = RunRequest.of(List.of("tumbling"));
    private static final String WINDOWS = "select window_start, city, n, ids from tm_tumbling.windows order by 1, 2";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @ParameterizedTest
    @EnumSource
    void aFaultAtAnyWriteOrCommitLeavesReadersAWholeRunAndRecoversToTheCleanFingerprint(FaultyProxy.Fault fault)
            throws IOException {
        Nights nights = new Nights(bench, 1);
        nights.events("s", 30, 0);
        bench.run("tumbling");
        List<String> old = bench.rows(WINDOWS);
        nights.events("s", 30, 0);
        bench.run("tumbling");
        List<String> fresh = bench.rows(WINDOWS);
        String clean = bench.fingerprint("tumbling");
        List<Long> resumedAt = new ArrayList<>();

        try (FaultyProxy proxy = new FaultyProxy(bench.url());
                Database faulty = Workbench.open(proxy.url())) {
            boolean struck = true;
            for (int position = 1; struck; position++) {
                bench.rows("update tidemark_store.pipelines set current_run_id = 1 where name = 'tumbling';"
                        + " update tidemark_store.segments set has_state = false");
                proxy.arm(fault, position);
                RunReport report;
                try {
                    report = Nights.run(faulty, TWO_CHECKPOINTS, NIGHTLY).get(0);
                    struck = proxy.disarm();
                } catch (TidemarkException failure) {
                    assertThat(fault)
                            .as("a lost connection is retried: " + failure)
                            .isEqualTo(FaultyProxy.Fault.FULL_DISK);
                    assertThat(failure).hasMessageContaining("Free some disk space");
                    assertThat(bench.rows(WINDOWS)).isIn(old, fresh);
                    report = Nights.run(bench.database(), TWO_CHECKPOINTS, NIGHTLY)
                            .get(0);
                }
                resumedAt.add(report.run().start().index());

                assertThat(report.run().fingerprint())
                        .as("after a fault at " + position)
                        .isEqualTo(clean);
                assertThat(bench.rows(WINDOWS)).isEqualTo(fresh);
                assertThat(bench.value("select count(*) from tm_tumbling.trace"))
                        .isEqualTo("60");
                assertThat(bench.rows("select run_id from tidemark.runs where status = 'running'"))
                        .isEmpty();
            }
        }

        assertThat(resumedAt).hasSizeGreaterThan(30).contains(0L, 30L, 60L);
        assertNothingIsLeftOver();
    }

    private void assertNothingIsLeftOver() {
        for (String table : bench.rows("select tablename from pg_tables where schemaname = 'tidemark_out'")) {
            assertThat(bench.rows("select _segment from tidemark_out." + table
                            + " except select segment_id from tidemark_store.run_segments"))
                    .as(table)
                    .isEmpty();
        }
    }

    @Test
    void aSecondRunSaysWhoHoldsThePipelineAndTheOthersGoOn() {
        new Nights(bench, 1).events("s", 10, 0);
        List<Reply> second = new ArrayList<>();

        runWithInterlude(() -> second.add(bench.tidemark("run", "tumbling", "sorted")));

        assertThat(second.get(0).exited(3).err())
                .contains(
                        "tumbling is held by run 1",
                        "process " + ProcessHandle.current().pid());
        assertThat(bench.rows("select pipeline, status from tidemark.runs order by run_id"))
                .containsExactly("tumbling|succeeded", "sorted|succeeded");
    }

    @Test
    void aRunThatLostItsLockUnawaresCannotPublishOverItsSuccessor() {
        new Nights(bench, 1).events("s", 10, 0);

        assertThatThrownBy(() -> runWithInterlude(() -> {
                    bench.rows(
                            "select pg_terminate_backend(pid, 10000) from pg_locks join pg_database d on d.oid = database"
                                    + " where locktype = 'advisory' and datname = current_database()");
                    bench.run("tumbling");
                }))
                .hasMessageContaining("a later run has taken over");

        assertThat(bench.rows("select run_id, status, is_current from tidemark.runs order by 1"))
                .containsExactly("1|failed|f", "2|succeeded|t");
        assertNothingIsLeftOver();
    }

    @Test
    void anAnalystsOpenTransactionHoldsUpNeitherRunsNorPruningAndKeepsItsSnapshot() throws SQLException {
        Nights nights = new Nights(bench, 1);
        nights.events("s", 30, 0);
        bench.run("tumbling");
        try (Connection analyst = Queries.connect(bench.url())) {
            analyst.setAutoCommit(false);
            analyst.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            List<String> before = Queries.rows(analyst, WINDOWS);

            nights.events("s", 30, 0);
            bench.run("tumbling", "--from-scratch");
            bench.tidemark("prune", "--keep", "0").succeeded();

            assertThat(Queries.rows(analyst, WINDOWS)).isEqualTo(before).isNotEqualTo(bench.rows(WINDOWS));
        }
    }

    /** Does something in the middle of a run. */
    private void runWithInterlude(Runnable interlude) {
        Progress progress = new Progress() {
            @Override
            public void advance(long rows) {
                interlude.run();
            }
        };
        Nights.run(new Runner(bench.database(), TWO_CHECKPOINTS, progress), NIGHTLY);
    }
}
