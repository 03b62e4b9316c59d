package dev.tidemark.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.run.Fleet;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.result.Layout;
import dev.tidemark.testing.Formats;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.json.JsonMapper;

/** The Spark engine against the local one, on separate executor JVMs. */
class SparkTest {
    private static final String FINGERPRINTS =
            "select pipeline, fingerprint from tidemark.runs where is_current order by 1";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private Cluster cluster;

    @BeforeEach
    void prepare() throws IOException {
        cluster = new Cluster(bench);
        Everything.apply(bench);
        Everything.addNight(bench, 0);
    }

    @Test
    void everyOperatorGivesTheLocalFingerprintAndEachEngineContinuesTheOther() throws Exception {
        cluster.finish(cluster.start("run", "--engine", "spark", "--master", Cluster.MASTER, "--connections", "3"))
                .succeeded();
        Everything.addNight(bench, 1);
        assertContinued(bench.run("--json"), 1500);
        Everything.addNight(bench, 2);
        assertContinued(
                cluster.finish(cluster.start(
                                "run", "--json", "--engine", "spark", "--master", Cluster.MASTER, "--connections", "2"))
                        .succeeded(),
                3000);

        assertThat(bench.rows("select distinct _outcome from tm_tumbling.trace"))
                .contains("accepted", "late", "duplicate", "missing", "filtered", "invalid");
        String events = bench.database()
                .call(transaction -> Layout.of(new Definitions(transaction)
                                .currentVersions(List.of("tumbling"))
                                .get(0))
                        .events()
                        .stored());
        String lookups = "select _seq, _shops_seq, _cities_seq from " + events + " as r"
                + " join tidemark_store.segments_by_run on segment_id = _segment join tidemark.runs using (run_id) where is_current order by 1";
        List<String> found = bench.rows(lookups);
        assertEqualsLocalRunFromScratch();
        assertThat(found).as("what the lookups found, for stopped rows too").isEqualTo(bench.rows(lookups));
    }

    @Test
    void clockOffsetsFromADimensionGiveTheLocalFingerprint() throws Exception {
        try (Workbench fleet = new Workbench()) {
            Cluster own = new Cluster(fleet);
            String[] onSpark = {
                "run", "tumbling", "joined", "--engine", "spark", "--master", Cluster.MASTER, "--connections", "2"
            };
            fleet.apply(Fleet.DEFINITION);
            Fleet.set(fleet, "m0 08:00 45", "m1 08:00 -20");
            Fleet.send(fleet, 0);
            own.finish(own.start(onSpark)).succeeded();
            Fleet.send(fleet, 1);
            own.finish(own.start(onSpark)).succeeded();
            // These make the dimension too large to copy, and restate what the second run looked up.
            Fleet.set(
                    fleet,
                    IntStream.range(1, 100)
                            .mapToObj(meter -> "m" + meter + " 09:15 9")
                            .toArray(String[]::new));
            own.finish(own.start(onSpark)).succeeded();

            assertThat(fleet.rows(
                            "select resumed_index from tidemark.runs where pipeline = 'tumbling' order by run_id"))
                    .containsExactly("0", "300", "300");
            fleet.rows("select run_id from tidemark.runs")
                    .forEach(run -> fleet.tidemark("rerun", run).succeeded());
        }
    }

    private static void assertContinued(Reply reply, long orders) {
        assertThat(JsonMapper.shared().readTree(reply.out()).values())
                .hasSize(13)
                .allSatisfy(run -> {
                    long streams = Map.of("places", 0, "joined", 2)
                            .getOrDefault(run.get("pipeline").asString(), 1);
                    assertThat(run.get("resumed_index").asLong())
                            .as(run.toString())
                            .isEqualTo(streams * orders);
                });
    }

    /** {@code verify} hashes the stored rows, so it also finds any that is stored twice. */
    private void assertEqualsLocalRunFromScratch(String... pipelines) {
        List<String> found = bench.rows(FINGERPRINTS);
        bench.rows("select run_id from tidemark.runs where is_current")
                .forEach(run -> bench.tidemark("verify", run).succeeded());
        bench.run(
                Stream.concat(Stream.of("--from-scratch"), Stream.of(pipelines)).toArray(String[]::new));
        assertThat(found).isNotEmpty().isEqualTo(bench.rows(FINGERPRINTS));
    }

    @Test
    void anExecutorKilledInMidWriteLeavesNothingTwiceAndNoLogHoldsThePassword() throws Exception {
        String password = DatabaseUrl.parse(bench.url(), Map.of()).properties().getProperty("password");
        String events = Formats.storedEvents(resultTable("events").replaceAll("^tidemark_out.|_events$", ""));
        Process driver;
        try (Connection blocker = Queries.connect(bench.url())) {
            blocker.setAutoCommit(false);
            Queries.rows(blocker, "lock " + resultTable("publications") + " in share mode");
            driver = cluster.submit("run", "tumbling", "--engine", "spark", "--connections", "4", "--db", bench.url());
            Processes.await(
                    "both executors are in mid-write",
                    () -> !driver.isAlive()
                            || bench.value("select count(*) from pg_locks where not granted")
                                    .equals("2"));
            assertThat(bench.value(events)).isNotEqualTo("0");
            List<ProcessHandle> executors = Cluster.executorsOf(driver);
            assertThat(executors)
                    .hasSize(2)
                    .noneMatch(executor -> Cluster.commandLine(executor).contains(password));
            executors.get(0).destroyForcibly();
        }
        assertThat(cluster.finish(driver).succeeded().err()).contains("Lost executor");

        assertThat(bench.value(events)).isEqualTo("1500");
        assertEqualsLocalRunFromScratch("tumbling");
        try (Stream<Path> files = Files.walk(cluster.home())) {
            assertThat(files.filter(file ->
                            Files.isRegularFile(file) && !file.toString().endsWith(".jar")))
                    .anyMatch(file -> file.getFileName().toString().startsWith("events_"))
                    .allSatisfy(file -> assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                            .as(file.toString())
                            .doesNotContain(password));
        }
    }

    private String resultTable(String kind) {
        return bench.value(
                "select 'tidemark_out.' || tablename from pg_tables where tablename like 'tumbling%" + kind + "'");
    }

    @Test
    void aMissingOrWrongMasterIsOnePlainMessage() throws Exception {
        cluster.finish(cluster.start("run", "--engine", "spark")).failed(2, "needs --master");
        cluster.finish(cluster.start("run", "--engine", "spark", "--master", "nonsense"))
                .failed(3, "Spark failed", "nonsense");
        assertThat(bench.rows("select from tidemark.runs")).isEmpty();
    }
}
