package dev.tidemark.store.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Case;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes around a real embedded server. */
class EmbeddedServerTest {
    @TempDir
    static Path home;

    private static Reply tidemark(String... arguments) {
        return Reply.of(Map.of("TIDEMARK_HOME", home.toString()), new byte[0], arguments);
    }

    /** A process that holds the server until its standard input ends. */
    private static Process openLoad() throws IOException {
        Process load = Processes.start(Map.of("TIDEMARK_HOME", home.toString()), List.of(), "load", "signups", "-");
        load.getOutputStream().write("id,at\nheld,2026-01-01\n".getBytes(UTF_8));
        load.getOutputStream().flush();
        Processes.await("the load has started the server", () -> Files.exists(processFile()));
        return load;
    }

    private static Path processFile() {
        return home.resolve("postgres/data/postmaster.pid");
    }

    private static String value(String query) {
        return tidemark("sql", query, "--format", "csv")
                .succeeded()
                .out()
                .lines()
                .toList()
                .get(1);
    }

    @BeforeAll
    static void create() {
        tidemark("runs").failed(2, "There is no database", "tidemark apply");
        assertThat(home).isEmptyDirectory();
        tidemark(
                        "apply",
                        Case.named("02-corrections")
                                .folder()
                                .resolve("tidemark.yaml")
                                .toString())
                .succeeded();
    }

    @AfterEach
    void isStoppedAfterwards() {
        assertThat(processFile()).doesNotExist();
    }

    @Test
    void isDurablePrivateAndUpOnlyBetweenStartAndStop() throws IOException {
        tidemark("db", "start").succeeded();
        String url = tidemark("db", "url").succeeded().out().strip();
        tidemark("runs").succeeded();

        assertThat(
                        Queries.rows(
                                url,
                                "select current_setting(name) from unnest('{fsync,listen_addresses,data_checksums,unix_socket_directories}'::text[]) as name"))
                .containsExactly("on", "127.0.0.1", "on", "");
        assertThatThrownBy(() -> Queries.rows(url.replaceFirst(":\\w+@", ":wrong@"), "select"))
                .hasMessageContaining("password authentication failed");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(home.resolve("postgres/password"))))
                .isEqualTo("rw-------");
        assertThat(tidemark("db", "stop").succeeded().out()).contains("is stopped");
    }

    @Test
    void overlappingCommandsShareItAndNoneStopsItUnderAnother() throws IOException {
        Process load = openLoad();

        tidemark("runs").succeeded();
        assertThat(tidemark("db", "stop").succeeded().out()).contains("Another command is using");

        assertThat(processFile()).exists();
        Processes.finish(load).succeeded();
        assertThat(value("select count(*) from tidemark_in.signups where id = 'held'"))
                .isEqualTo("1");
    }

    @Test
    void theNextCommandTakesOverFromAKilledOne() throws IOException {
        String before = value("select count(*) from tidemark_in.signups");
        openLoad().destroyForcibly().onExit().join();

        assertThat(value("select count(*) from tidemark_in.signups")).isEqualTo(before);
    }

    @Test
    void anInterruptedCommandStopsIt() throws IOException {
        Process load = openLoad();

        load.toHandle().destroy();

        assertThat(load.onExit().join().exitValue()).isNotZero();
    }

    @Test
    void aKilledServerComesBackWithWhatWasCommitted() throws IOException {
        tidemark("db", "start").succeeded();
        tidemark("sql", "create table kept as select 42 as answer").succeeded();
        String server = Files.readAllLines(processFile()).get(0);
        ProcessHandle.of(Long.parseLong(server)).orElseThrow().destroyForcibly();
        Processes.await("the signal has ended it", () -> !Files.exists(Path.of("/proc", server, "cwd")));

        assertThat(value("table kept")).isEqualTo("42");
        tidemark("db", "stop").succeeded();
    }

    @Test
    void movesToAnotherPortIfItsOwnIsTaken() throws IOException {
        int port = Integer.parseInt(Files.readString(home.resolve("postgres/port")));
        try (ServerSocket squatter = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            assertThat(value("select inet_server_port()")).isNotEqualTo(Integer.toString(squatter.getLocalPort()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"initdb", "--single", "pg_ctl"})
    void anApplyStraightAfterAKillInTheFirstStartSucceeds(String step, @TempDir Path fresh) {
        String[] apply = {
            "apply",
            Case.named("02-corrections").folder().resolve("tidemark.yaml").toString(),
            "--home",
            fresh.toString()
        };
        Process first = Processes.start(Map.of(), List.of(), apply);
        Processes.await(
                step + " is at work",
                () -> !first.isAlive()
                        || first.children()
                                .anyMatch(child ->
                                        child.info().commandLine().orElse("").contains(step)));
        first.destroyForcibly().onExit().join();

        Reply.of(Map.of(), new byte[0], apply).succeeded();

        assertThat(fresh.resolve("postgres/data/postmaster.pid")).doesNotExist();
        assertThat(ProcessHandle.allProcesses().flatMap(process -> process.info().command().stream()))
                .noneMatch(command -> command.startsWith(fresh.toString()));
    }
}
