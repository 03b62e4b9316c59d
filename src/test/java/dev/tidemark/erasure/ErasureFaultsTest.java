package dev.tidemark.erasure;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Erasure;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.testing.FaultyProxy;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ErasureFaultsTest {
    private static final String YAML = """
            streams:
              clicks: {id: id, time: at, source: user_id, personal: {subject: user_id, columns: [email]},
                       columns: {id: integer, user_id: text, email: text, amount: integer, at: timestamp}}
            pipelines:
              by_user:
                from: clicks
                window: {type: tumbling, size: 10s}
                group_by: [user_id]
                aggregates: {total: sum(amount), email: last(email)}
                late: {allowed: 1h}
                finish: true
              by_minute: {from: by_user, window: {type: tumbling, size: 1m}, aggregates: {total: sum(total), who: list(user_id)}, finish: true}
            """;

    private static final String FIGURES =
            "select _run_id, window_start, total from tm_by_user.windows_by_run union all select _run_id, window_start, total from tm_by_minute.windows_by_run order by 1, 2, 3";

    /** The subjects that one statement sees in the input, in each pipeline, and in the restatements. */
    private static final String SUBJECTS = """
            select count(distinct subjects) from (
                select array_agg(distinct user_id) from tidemark_in.clicks
                union all select array_agg(distinct user_id) from tm_by_user.windows_by_run group by _run_id
                union all select array_agg(distinct user_id) from tm_by_user.restatements
                union all select array_agg(distinct user_id) from tm_by_minute.windows_by_run, unnest(who) as user_id group by _run_id) as seen (subjects)""";

    @RegisterExtension
    final Workbench bench = new Workbench();

    /** Each erasure has a subject of its own, so that one history serves for a fault at every write. */
    private void history(int people) {
        bench.apply(YAML);
        for (int night = 0; night < 2; night++) {
            bench.rows(
                    "insert into tidemark_in.clicks select n + %1$d * 1000, 'p' || n || 'x', 'p' || n || 'x@example.com', n, '2026-01-01' from generate_series(1, %2$d) as n"
                            .formatted(night, people));
            bench.run();
        }
        String bad = IntStream.rangeClosed(1, people)
                .mapToObj(n -> "0,p" + n + "x,,much,\n")
                .collect(joining("", "id,user_id,email,amount,at\n", ""));
        bench.tidemark("load", "clicks", bench.file("bad.csv", bad), "--quarantine")
                .succeeded();
    }

    private static Erasure erase(Database database, Progress progress, String subject) {
        return new Eraser(database, Map.of(), RunResources.withThreads(1), progress)
                .erase(new ErasureRequest.OfSubjects(Map.of("user_id", Set.of(subject))), null, warning -> {});
    }

    /** A full disk ends the command, as a kill would. A lost connection is retried, and is tried at fewer places. */
    @ParameterizedTest
    @CsvSource({"FULL_DISK, 1", "LOST_CONNECTION, 7"})
    void aFaultAtAnyWriteLeavesWholeRunsAndTheNextCommandFinishesTheErasure(FaultyProxy.Fault fault, int step)
            throws IOException {
        history(200);
        List<String> figures = bench.rows(FIGURES);
        Set<String> leftAs = new HashSet<>();
        int position = 0;
        try (FaultyProxy proxy = new FaultyProxy(bench.url());
                Database faulty = Workbench.open(proxy.url())) {
            proxy.countFewer();
            for (boolean struck = true; struck; ) {
                position += step;
                String subject = "p" + position + "x";
                proxy.arm(fault, position);
                try {
                    erase(faulty, Progress.SILENT, subject);
                } catch (TidemarkException failure) {
                    assertThat(bench.value(SUBJECTS))
                            .as("after a fault at " + position)
                            .isEqualTo("1");
                    leftAs.add(finish(subject));
                }
                struck = proxy.disarm();

                assertThat(People.leaks(bench, subject))
                        .as("after a fault at " + position)
                        .isEmpty();
                assertThat(bench.value(SUBJECTS)).isEqualTo("1");
                assertThat(bench.rows(FIGURES)).isEqualTo(figures);
                bench.tidemark("verify", "4").succeeded();
            }
        }

        assertThat(position).isBetween(100, 200);
        assertThat(bench.rows("select distinct status, figures_changed from tidemark.erasures"))
                .containsExactly("finished|f");
        if (fault == FaultyProxy.Fault.FULL_DISK) {
            assertThat(leftAs).contains("not begun", "pending", "applied");
        }
        List.of("2", "4").forEach(run -> bench.tidemark("rerun", run).succeeded());
    }

    /** Returns the state in which the fault had left the erasure. */
    private String finish(String subject) {
        List<String> unfinished = bench.rows("select status from tidemark.erasures where finished_at is null");
        if (unfinished.isEmpty()) {
            erase(bench.database(), Progress.SILENT, subject);
            return "not begun";
        }
        assertThat(bench.tidemark("status").out()).contains("is unfinished");
        bench.apply(YAML);
        assertThat(bench.tidemark("status").out()).doesNotContain("is unfinished");
        return unfinished.get(0);
    }

    private void interrupt(String subject) {
        assertThatThrownBy(() -> erase(
                        bench.database(),
                        during(() -> {
                            throw TidemarkException.system("Stopped.");
                        }),
                        subject))
                .hasMessageContaining("is unfinished. Stopped.");
    }

    private static Progress during(Runnable interlude) {
        return new Progress() {
            @Override
            public void end() {
                interlude.run();
            }
        };
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "run",
                "erase",
                "rerun 1",
                "prune",
                "promote 1",
                "label 1 first",
                "void 1",
                "close by_user --through 2026-01-01T00:01:00Z"
            })
    void everyCommandThatWritesFinishesAnInterruptedErasure(String command) {
        history(2);
        interrupt("p1x");
        assertThat(bench.rows("select unfinished_erasure_id from tidemark.status"))
                .containsExactly("1", "1");
        assertThat(bench.tidemark("status", "--json")
                        .json()
                        .at("/0/unfinished_erasure_id")
                        .asInt())
                .isEqualTo(1);

        bench.tidemark(command.split(" ")).succeeded();

        assertThat(People.leaks(bench, "p1x")).isEmpty();
    }

    @Test
    void aCancelledErasureLeavesTheRunsAsTheyWere() {
        history(2);
        List<String> runs = bench.rows("select run_id, fingerprint from tidemark.runs order by 1");
        interrupt("p1x");

        assertThat(bench.tidemark("erase", "--cancel").succeeded().out()).contains("Cancelled erasure 1");

        assertThat(bench.rows("select run_id, fingerprint from tidemark.runs order by 1"))
                .isEqualTo(runs);
        assertThat(People.leaks(bench, "erased-")).isEmpty();
        assertThat(bench.value("select status, rows from tidemark.erasures")).isEqualTo("cancelled|0");
        bench.run();
        assertThat(bench.tidemark("diff", "previous", "current", "--pipeline", "by_user")
                        .status())
                .isZero();
        bench.tidemark("erase", "--cancel").failed(2, "No erasure is pending");
    }

    @Test
    void readersAndProducersGoOnMeanwhileAndNewRowsOfTheSubjectAreReported() throws SQLException {
        history(2);
        List<String> warnings = new ArrayList<>();
        try (Connection analyst = Queries.connect(bench.url())) {
            analyst.setAutoCommit(false);
            analyst.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            String joined =
                    "select user_id, e.email, w.email from tm_by_user.enriched as e join tm_by_user.windows as w using (user_id) order by 1";
            List<String> before = Queries.rows(analyst, joined);

            new Eraser(bench.database(), Map.of(), RunResources.withThreads(1), during(() -> {
                        assertThat(bench.rows(joined)).isEqualTo(before);
                        bench.rows("insert into tidemark_in.clicks values (null, 'p1x', null, 1, '2026-01-01')");
                    }))
                    .erase(new ErasureRequest.OfSubjects(Map.of("user_id", Set.of("p1x"))), null, warnings::add);

            assertThat(Queries.rows(analyst, joined)).isEqualTo(before);
            assertThat(bench.rows(joined)).hasSameSizeAs(before).isNotEqualTo(before);
        }
        assertThat(warnings).singleElement().asString().contains("clicks has gained new rows of user_id 'p1x'");
    }

    @Test
    void anInputThatWasEditedIsNotGivenNewHashes() {
        history(2);
        bench.rows(
                "alter table tidemark_in.clicks disable trigger append_only; update tidemark_in.clicks set amount = 99 where id = 2");

        bench.tidemark("erase", "user_id=p1x").failed(3, "no longer holds what run 1 read", "--cancel");

        bench.tidemark("verify", "1").exited(1);
    }
}
