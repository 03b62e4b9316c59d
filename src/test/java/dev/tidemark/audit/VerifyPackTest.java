package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.evidence.PackVerification;
import dev.tidemark.testing.Pack;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Packs that were damaged, forged or made to do harm. */
class VerifyPackTest {
    private static final String WINDOWS = "results/takings/run-2/windows.csv";
    private static final String DEFINITION = "definitions/1.yaml";
    private static Pack pack;

    @TempDir
    Path folder;

    @BeforeAll
    static void write() throws IOException {
        try (Workbench bench = new Workbench()) {
            bench.rows("create function same(n numeric) returns numeric language sql immutable return n");
            Shop.open(bench, Shop.DEFINITION.replace("sum(amount)", "sum(same(amount))"));
            Shop.moveToMolde(bench);
            bench.run();
            pack = Pack.read(bench.evidence("1", "2"));
        }
    }

    /** Runs the command where there is no database. */
    private Reply verify(Pack given, String... options) throws IOException {
        return command(
                Stream.concat(Stream.of(given.write(folder.resolve("pack.zip")).toString()), Stream.of(options))
                        .toArray(String[]::new));
    }

    private Reply command(String... arguments) {
        return Reply.of(
                Map.of("TIDEMARK_HOME", folder.resolve("home").toString()),
                new byte[0],
                Stream.concat(Stream.of("verify"), Stream.of(arguments)).toArray(String[]::new));
    }

    private String differences(Pack forged) throws IOException {
        return String.join(
                "\n",
                Pack.verify(forged.resealed().write(folder.resolve("forged.zip")))
                        .differences());
    }

    @Test
    void oneChangedByteInAnyFileFailsItAndIsNamed() throws IOException {
        Random random = new Random(1);
        assertThat(pack.files()).hasSize(23);
        for (String path : pack.files().keySet()) {
            byte[] content = pack.files().get(path);
            for (int at : List.of(0, random.nextInt(content.length), content.length - 1)) {
                byte[] changed = content.clone();
                changed[at] ^= (byte) (1 << random.nextInt(8));
                assertThat(verify(pack.with(path, changed)).exited(1).out()).contains("FAILED", path);
            }
            assertThat(verify(pack.with(path, (byte[]) null)).exited(1).out()).contains(path);
        }
        assertThat(verify(pack.with("extra.csv", "")).exited(1).out())
                .contains("extra.csv is in the pack, but not in the manifest");
    }

    @Test
    void aPackInTheFirstFormatStillVerifies() {
        assertThat(Pack.verify(Path.of("src/test/resources/releases/pack-1.zip"))
                        .differences())
                .isEmpty();
    }

    @Test
    void aDamagedArchiveFailsToo() throws IOException {
        Path file = pack.write(folder.resolve("pack.zip"));
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(60);
            bytes.write(new byte[40]);
            assertThat(command(file.toString()).exited(1).out()).contains("pack.json does not have the hash");
            bytes.setLength(1000);
        }
        command(file.toString()).failed(2, "not a whole one");
        command("absent.zip").failed(2, "There is no file absent.zip");
        verify(new Pack(Map.of("other.txt", new byte[1]))).failed(2, "not an evidence pack");
    }

    @Test
    void aForgeryWithANewManifestHasAnotherSeal() throws IOException {
        Pack forged = pack.replacing("summary.txt", "Molde", "Paris").resealed();

        assertThat(verify(forged, "--seal", pack.text("seal.txt").strip())
                        .exited(1)
                        .out())
                .contains("does not have the seal that was given");
        verify(pack, "--seal", "abc").failed(2, "64 hexadecimal digits");
    }

    @Test
    void theReplayNamesWhatAForgerChanged() throws IOException {
        assertThat(differences(pack.replacing(WINDOWS, "Molde,1,2,", "Molde,1,3,")
                        .replacing("diffs/takings/run-1-to-2/diff_events.csv", "dimension", "lateness")
                        .with(
                                "results/takings/run-1/rejects.csv",
                                pack.text("results/takings/run-1/rejects.csv") + "more\n")
                        .with("inputs/shops.csv", pack.text("inputs/shops.csv") + "\\.\nhidden\n")
                        .with("results/takings/run-3/windows.csv", "")))
                .contains(
                        WINDOWS + " differs from the replay in row 2",
                        "Molde,1,3,",
                        "Molde,1,2,",
                        "diff_events.csv differs",
                        "rejects.csv differs",
                        "shops.csv differs",
                        "run-3/windows.csv is a file that");
        assertThat(differences(pack.replacing("inputs/shops.csv", ",900,", ",901,")))
                .isEqualTo("""
                        inputs/shops.csv does not have the rows that run 1 of takings read.
                        inputs/shops.csv does not have the rows that run 2 of takings read.""");
        assertThat(differences(pack.replacing(DEFINITION, "allowed: 1m", "allowed: 5m")))
                .contains("The replay of run 1 of takings has the fingerprint");
    }

    @Test
    void aMalformedPackIsReportedInPlainWords() throws IOException {
        assertThat(differences(pack.with("pack.json", "{"))).contains("pack.json is malformed");
        assertThat(differences(pack.replacing("pack.json", "\"old_run_id\" : 1", "\"old_run_id\" : 9")))
                .contains("lacks a run");
        assertThat(differences(pack.replacing(DEFINITION, "tumbling", "rumbling")))
                .contains("cannot be replayed", "rumbling");
        assertThat(differences(pack.replacing("inputs/sales.csv", "1.50", "one")))
                .contains("cannot be replayed", "numeric");
        assertThat(differences(pack.with("ledger.csv", (byte[]) null))).contains("lacks ledger.csv");
        verify(pack.replacing("pack.json", "\"format\" : 1", "\"format\" : 2").resealed())
                .failed(3, "newer Tidemark");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../out.csv", "/out.csv", "inputs/../../out.csv", "..\\out.csv", "C:out.csv"})
    void aNameThatLeadsOutsideIsRefused(String name) throws IOException {
        verify(pack.with(name, "x").resealed()).failed(2, "a name that no pack has");
    }

    @Test
    void aPackBeyondALimitIsRefused() throws IOException {
        Path file = pack.write(folder.resolve("large.zip"));
        assertThatThrownBy(() ->
                        PackVerification.of(new PackVerification.Request(file, null, 1000, Duration.ofHours(1)), null))
                .hasMessageContaining("--max-gb");
        verify(new Pack(IntStream.rangeClosed(0, 10_000)
                        .boxed()
                        .collect(Collectors.toMap(String::valueOf, i -> new byte[0]))))
                .failed(2, "10,000 files");
        verify(pack.with(DEFINITION, new byte[5 << 20])).failed(2, "over 4 MB");

        Path endless =
                pack.with("functions/1.sql", "select pg_sleep(3600)").resealed().write(folder.resolve("endless.zip"));
        assertThatThrownBy(() -> Pack.verify(endless, Duration.ofMillis(200))).hasMessageContaining("--timeout");
    }

    @Test
    void capturesWebhooksAndChecksInItsDefinitionAreIgnored() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            listener.setSoTimeout(1);
            Pack loud = pack.replacing(
                            DEFINITION, "    from: sales\n", """
                        from: sales
                        webhook: http://127.0.0.1:%s/
                        checks: {c: {kind: sql, severity: block, query: table no_such_table}}
                    """.formatted(String.valueOf(listener.getLocalPort())))
                    .replacing(
                            DEFINITION,
                            "    id: id\n",
                            "    id: id\n    capture: {table: no_such_table, cursor: got, overlap: 0}\n");

            assertThat(differences(loud)).isEmpty();
            assertThatThrownBy(listener::accept).hasMessageContaining("timed out");
        }
    }

    @Test
    void itsSqlHasNoPrivilegeInTheThrowawayServer() throws IOException {
        Path trace = folder.resolve("trace");

        Reply reply = verify(
                        pack.with("functions/1.sql", "copy (select) to '" + trace + "'")
                                .resealed(),
                        "--json")
                .exited(1);

        assertThat(reply.json().get("differences").get(0).asString()).contains("permission denied");
        assertThat(folder).isDirectoryNotContaining("glob:**/{trace,home}");
    }
}
