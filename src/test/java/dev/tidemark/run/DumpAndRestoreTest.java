package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Case;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.SystemPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The embedded server has no pg_dump, so this runs on a throwaway server from the system's own PostgreSQL. */
class DumpAndRestoreTest {
    @TempDir
    Path folder;

    private static Reply tidemark(String url, String... arguments) {
        return Reply.of(Map.of("TIDEMARK_DB", url), new byte[0], arguments).succeeded();
    }

    @Test
    void aRestoredRunRerunsAndContinuesToTheSameFingerprint() {
        try (SystemPostgres server = new SystemPostgres(folder)) {
            dumpAndRestore(server, server.create("before"), server.create("after"));
        }
    }

    @Test
    void aRestoredInputKeepsItsComputedValuesAndComputesNewOnes() throws IOException {
        try (SystemPostgres server = new SystemPostgres(folder)) {
            String before = server.create("before");
            String after = server.create("after");
            String insert = "insert into tidemark_in.s (at, n) values (now(), 1)";
            for (int factor : List.of(2, 3)) {
                String yaml = "streams: {s: {time: at, columns: {at: timestamp, n: integer, m: {compute: n * " + factor
                        + "}}}}";
                tidemark(
                        before,
                        "apply",
                        Files.writeString(folder.resolve("tidemark.yaml"), yaml).toString());
                Queries.rows(before, insert);
            }

            server.call("pg_dump", "--format=custom", "--file=dump", before);
            server.call("pg_restore", "--exit-on-error", "--dbname=" + after, "dump");
            Queries.rows(after, insert);

            assertThat(Queries.rows(after, "select m from tidemark_in.s order by _seq"))
                    .containsExactly("2", "3", "3");
        }
    }

    private static void dumpAndRestore(SystemPostgres server, String before, String after) {
        Path example = Case.named("03-activity-moves").folder();
        tidemark(before, "apply", example.resolve("tidemark.yaml").toString());
        for (String input : List.of("activities", "taxes", "signups")) {
            tidemark(before, "load", input, example.resolve(input + ".csv").toString());
        }
        tidemark(before, "run", "taxed");
        String insert =
                "insert into tidemark_in.signups (id, activity, fee, at, received_at) values ('%s', 'a1', 1, '2026-02-01', '2026-02-01')";
        Queries.rows(before, insert.formatted("s10"));

        server.call("pg_dump", "--format=custom", "--file=dump", before);
        server.call("pg_restore", "--exit-on-error", "--dbname=" + after, "dump");

        assertThat(tidemark(after, "rerun", "1").out()).contains("reproduces run 1");
        List.of(before, after).forEach(url -> Queries.rows(url, insert.formatted("s11")));
        assertThat(tidemark(after, "run", "taxed").out())
                .contains("2 rows, continuing after the first 9")
                .contains(tidemark(before, "run", "taxed", "--json")
                        .json()
                        .at("/0/fingerprint")
                        .asString());
    }
}
