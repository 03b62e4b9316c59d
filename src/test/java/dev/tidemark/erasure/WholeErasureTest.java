package dev.tidemark.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.SystemPostgres;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class WholeErasureTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    /** Four nights, of which the first two are pruned, with a voided load, a label and a close. */
    private People history(String url, long seed) {
        People people = new People(url, seed);
        people.tidemark("apply", bench.file("tidemark.yaml", People.YAML)).succeeded();
        for (int night = 1; night <= 4; night++) {
            people.night(60);
            people.run();
            if (night == 2) {
                people.tidemark("void", "5").succeeded();
            } else if (night == 3) {
                people.tidemark("label", "current", "audited").succeeded();
                people.tidemark("close", "by_user", "--through", "2026-01-01T00:01:00Z")
                        .succeeded();
            }
        }
        people.tidemark("prune", "--keep", "2").succeeded();
        Queries.rows(url, "analyze");
        return people;
    }

    @Test
    void aDumpHasNoPlantedValueAndEveryFigureIsAsItWas(@TempDir Path folder) throws IOException {
        try (SystemPostgres server = new SystemPostgres(folder)) {
            String url = server.create("people");
            People people = history(url, 1);
            List<String> figures = people.figures();
            server.call("pg_dump", "--file=before.sql", url);

            people.erase().succeeded();

            server.call("pg_dump", "--file=after.sql", url);
            assertThat(Files.readString(folder.resolve("before.sql")))
                    .contains(People.spellings(People.MARK).toList());
            assertThat(Files.readAllLines(folder.resolve("after.sql")))
                    .noneMatch(line -> People.spellings(People.MARK).anyMatch(line::contains));
            assertThat(people.figures()).containsExactlyInAnyOrderElementsOf(figures);
        }
    }

    @Test
    void keptRunsVerifyRerunAndContinueAndNoTableOrStatisticHasAValue() {
        People people = history(bench.url(), 2);
        List<String> figures = people.figures();
        List<String> kept = bench.rows("select run_id from tidemark.runs where not is_pruned");
        List<String> fingerprints = bench.rows("select run_id, fingerprint from tidemark.runs order by 1");
        assertThat(People.leaks(bench, People.MARK))
                .contains(
                        "tidemark_store.quarantine",
                        "tidemark_store.restatements",
                        "tidemark_store.state_blocks",
                        "tidemark_store.run_sources",
                        "tidemark_store.check_results",
                        "statistics of clicks");

        Reply reply = people.erase().succeeded();

        assertThat(People.leaks(bench, People.MARK)).isEmpty();
        assertThat(people.figures()).containsExactlyInAnyOrderElementsOf(figures);
        assertThat(reply.out())
                .contains(
                        "Erasure 1 erased 3 subjects",
                        "quarantine  4 rows",
                        "2 runs of by_tier",
                        "figures     unchanged");
        assertThat(
                        bench.value(
                                "select status, subjects, reason, erased_by = current_user, runs_rebuilt, figures_changed from tidemark.erasures"))
                .isEqualTo("finished|3|[erased] asked|t|" + kept.size() + "|f");
        String logged = "select r ->> 'run_id', r ->> '%s' from tidemark.erasures, jsonb_array_elements(runs) as r";
        assertThat(bench.rows(logged.formatted("old_fingerprint"))).isEqualTo(fingerprints);
        assertThat(bench.rows(logged.formatted("new_fingerprint")))
                .containsAll(bench.rows("select run_id, fingerprint from tidemark.runs where not is_pruned"));
        for (String run : kept) {
            bench.tidemark("verify", run).succeeded();
            bench.tidemark("rerun", run).succeeded();
        }

        people.night(30);
        people.run();
        assertThat(bench.value(
                        "select resumed_index > 0 from tidemark.runs where is_current and pipeline = 'sessions'"))
                .isEqualTo("t");
        bench.rows("select run_id from tidemark.runs where is_current")
                .forEach(run -> bench.tidemark("rerun", run).succeeded());
    }

    @Test
    void theAuditStillWorksAndAPrunedRunSaysThatAnErasureCameBetween() {
        People people = history(bench.url(), 3);
        people.erase().succeeded();

        assertThat(bench.tidemark("diff", "audited", "current", "--pipeline", "by_tier", "--events")
                        .exited(1)
                        .out())
                .doesNotContain(People.MARK);
        String id = bench.value("select max(id) from tm_sessions.enriched where user_id like 'erased-%'");
        assertThat(bench.tidemark("explain", "sessions", "--event", id)
                        .succeeded()
                        .out())
                .contains(id);
        bench.tidemark(
                        "verify",
                        bench.evidence("audited", "--pipeline", "by_user").toString())
                .succeeded();

        assertThat(bench.tidemark("rerun", "1").exited(1).out())
                .contains("does NOT reproduce run 1", "Erasure 1 came between")
                .doesNotContain("edited");
        bench.tidemark("verify", "1").failed(2, "Run 1 cannot be verified", "erasure 1");
        assertThat(bench.rows("select distinct hash_high, hash_low from tidemark_store.run_totals where run_id = 1"))
                .containsExactly("0|0");
        assertThat(bench.rows("select distinct content_hash from tidemark.loads where input = 'clicks'"))
                .hasSize(1);
    }

    @Test
    void aDryRunSaysWhatTheErasureThenDoesAndChangesNothing() {
        history(bench.url(), 4);
        List<String> leaks = People.leaks(bench, People.MARK + "0");

        JsonNode preview = bench.tidemark("erase", "user_id=victim0", "--dry-run", "--json")
                .succeeded()
                .json();

        assertThat(People.leaks(bench, People.MARK + "0")).hasSameElementsAs(leaks);
        assertThat(bench.value("select count(*) from tidemark.erasures")).isEqualTo("0");
        assertThat(preview.at("/rows_by_input/clicks").asString())
                .isEqualTo(bench.value("select count(*) from tidemark_in.clicks where user_id = 'victim0'"));
        JsonNode done =
                bench.tidemark("erase", "user_id=victim0", "--json").succeeded().json();
        assertThat(done.get("erasure_id").asInt()).isEqualTo(1);
        List.of("rows_by_input", "quarantined_rows")
                .forEach(key -> assertThat(done.get(key)).isEqualTo(preview.get(key)));
        assertThat(done.get("runs").findValues("run_id"))
                .isEqualTo(preview.get("runs").findValues("run_id"));
    }

    @Test
    void oldRowsLoseTheirPersonalColumnsAndKeepTheirSubjects() {
        People people = history(bench.url(), 5);
        List<String> subjects = bench.rows("select _seq, user_id, id, amount from tidemark_in.clicks order by 1");

        bench.tidemark("erase", "--older-than", "0s").succeeded();

        List.of("example.com", "name of", "street of", "Name of", "Street of")
                .forEach(value ->
                        assertThat(People.leaks(bench, value)).as(value).isEmpty());
        assertThat(bench.rows("select _seq, user_id, id, amount from tidemark_in.clicks order by 1"))
                .isEqualTo(subjects);
        people.night(10);
        people.run();
        bench.rows("select run_id from tidemark.runs where not is_pruned")
                .forEach(run -> bench.tidemark("rerun", run).succeeded());
    }
}
