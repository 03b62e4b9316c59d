package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.system.Pause;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills real processes, and a real embedded server, at seeded moments of a run. */
class CrashTest {
    private static final int ROWS = 250_000;

    @TempDir
    Path home;

    private String url;

    private Reply tidemark(String... arguments) {
        return Reply.of(Map.of("TIDEMARK_HOME", home.toString()), new byte[0], arguments)
                .succeeded();
    }

    private long number(String query) {
        return Long.parseLong(Queries.rows(url, query).get(0));
    }

    @Test
    void recoveryGivesTheCleanFingerprint() throws IOException {
        tidemark(
                "apply",
                Files.writeString(home.resolve("tidemark.yaml"), Nights.YAML).toString());
        tidemark("db", "start");
        try {
            url = tidemark("db", "url").out().strip();
            Queries.rows(
                    url,
                    "insert into tidemark_in.s (id, src, k, v, at, seen) select n - (n % 50 = 0)::int, 'g', 'k', n % 7,"
                            + " to_timestamp(n / 20 - n % 13), to_timestamp(n / 20) from generate_series(1, " + ROWS
                            + ") as n");
            String clean = tidemark("run", "tumbling", "--json")
                    .json()
                    .at("/0/fingerprint")
                    .asString();
            Random random = new Random(1);
            for (int round = 0; round < 4; round++) {
                crash(round % 2 == 0, round >= 2, random.nextInt(150));

                assertThat(number("select count(*) from tm_tumbling.trace")).isEqualTo(ROWS);
                assertThat(tidemark("run", "tumbling").out())
                        .contains(clean)
                        .contains(round >= 2 ? "continuing after" : "succeeded");
                assertThat(number("select count(*) from tidemark.runs where status = 'running'"))
                        .isZero();
                assertThat(
                                number(
                                        "select count(*) from (select _segment from tidemark_out.tumbling_1_events"
                                                + " union all select _segment from tidemark_out.tumbling_1_blocks) as stored where _segment not in (select segment_id from tidemark_store.run_segments)"))
                        .isZero();
            }
            assertThat(number("select count(*) from tidemark.runs where status = 'failed'"))
                    .isPositive();
        } finally {
            tidemark("db", "stop");
        }
    }

    private void crash(boolean killServer, boolean afterCheckpoint, int millis) throws IOException {
        Queries.rows(url, "update tidemark_store.segments set has_state = false");
        long segments = number("select count(*) from tidemark_store.segments");
        Process run = Processes.start(Map.of("TIDEMARK_HOME", home.toString()), List.of(), "run", "tumbling");
        Processes.await(
                "the run is under way",
                () -> number("select count(*) from tidemark_store.segments") > segments + (afterCheckpoint ? 1 : 0));
        Pause.of(Duration.ofMillis(millis));
        if (killServer) {
            String processId = Files.readAllLines(home.resolve("postgres/data/postmaster.pid"))
                    .get(0);
            ProcessHandle server = ProcessHandle.of(Long.parseLong(processId)).orElseThrow();
            Stream.concat(Stream.of(server), server.children()).toList().forEach(ProcessHandle::destroyForcibly);
            Processes.finish(run).succeeded(); // it starts the server again, and goes on
        } else {
            run.destroyForcibly().onExit().join();
        }
    }
}
