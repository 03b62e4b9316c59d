package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.Case;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The embedded server has no pg_dump, so this runs on a throwaway server from the system's own PostgreSQL. */
class DumpAndRestoreTest {
    @TempDir
    Path folder;

    private Path programs;

    private void call(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(
                System.getProperty("user.name").equals("root") ? List.of("unshare", "--user") : List.of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        Processes.finish(new ProcessBuilder(command).directory(folder.toFile()).start())
                .succeeded();
    }

    private static Reply tidemark(String url, String... arguments) {
        return Reply.of(Map.of("TIDEMARK_DB", url), new byte[0], arguments).succeeded();
    }

    @Test
    void aRestoredRunRerunsAndContinuesToTheSameFingerprint() throws IOException {
        programs = Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Stream::of)
                .map(version -> version.toPath().resolve("bin"))
                .filter(bin -> Files.exists(bin.resolve("initdb")))
                .max(Comparator.naturalOrder())
                .orElse(null);
        assumeTrue(programs != null, "needs PostgreSQL's own programs under /usr/lib/postgresql");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        call("initdb", "-D", "data", "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
        call(
                "pg_ctl",
                "start",
                "-D",
                "data",
                "-l",
                "log",
                "-o",
                "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -p " + port);
        try {
            for (String statement :
                    List.of("role owner login", "database before owner owner", "database after owner owner")) {
                Queries.rows("postgresql://admin@127.0.0.1:" + port + "/postgres", "create " + statement);
            }
            dumpAndRestore(
                    "postgresql://owner@127.0.0.1:" + port + "/before",
                    "postgresql://owner@127.0.0.1:" + port + "/after");
        } finally {
            call("pg_ctl", "stop", "-D", "data", "-m", "immediate");
        }
    }

    private void dumpAndRestore(String before, String after) throws IOException {
        Path example = Case.named("03-activity-moves").folder();
        tidemark(before, "apply", example.resolve("tidemark.yaml").toString());
        for (String input : List.of("activities", "taxes", "signups")) {
            tidemark(before, "load", input, example.resolve(input + ".csv").toString());
        }
        tidemark(before, "run", "taxed");
        String insert =
                "insert into tidemark_in.signups (id, activity, fee, at, received_at) values ('%s', 'a1', 1, '2026-02-01', '2026-02-01')";
        Queries.rows(before, insert.formatted("s10"));

        call("pg_dump", "--format=custom", "--file=dump", before);
        call("pg_restore", "--exit-on-error", "--dbname=" + after, "dump");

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
