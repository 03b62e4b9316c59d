package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoadTest {
    private static final String YAML = """
            streams:
              s: {id: id, time: at, columns: {id: text, at: timestamp, fee: decimal}}
              other: {time: at, columns: {at: timestamp}}
            pipelines:
              p: {from: s, dedup: false, window: {type: tumbling, size: 1d}, aggregates: {fees: sum(fee)}, late: {allowed: 1d}}
            """;
    private static final String GOOD = "id,at,fee\na,2026-01-01,1\n";
    private static final String COUNTS =
            "select (select count(*) from tidemark_in.s), (select count(*) from tidemark.loads)";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void apply() {
        bench.apply(YAML);
    }

    private Reply load(String content, String... flags) {
        return Reply.of(
                Map.of("TIDEMARK_DB", bench.url()),
                content.getBytes(UTF_8),
                Stream.concat(Stream.of("load", "s", "-"), Stream.of(flags)).toArray(String[]::new));
    }

    @Test
    void aRefusalListsTheFirstBadRowsAndStoresNothing() {
        Reply refused = bench.tryLoad("s", GOOD + "b,2026-01-01,2\n".repeat(9000) + "c,soon,x\n".repeat(50));

        refused.failed(2, "s-1.csv:9003: column at: 'soon'", "s-1.csv:9012: column fee: 'x'", "--quarantine");
        assertThat(refused.err()).doesNotContain(":9013");
        assertThat(bench.value(COUNTS)).isEqualTo("0|0");
    }

    @Test
    void quarantinedRowsAreKeptWholeAndLoadOnceMendedAsTheirFileWasRead() {
        load("id;at;fee;note\na;13/01/2026;0,5;\n\" b\";soon;1.234;keep me\nc\u0000;2026-01-03;1;\n", "--quarantine")
                .succeeded();

        assertThat(bench.rows("select line, cardinality(reasons) from tidemark.quarantine"))
                .containsExactly("3|1", "4|1");
        assertThat(bench.value("select content ->> 'note' from tidemark.quarantine where line = 3"))
                .isEqualTo("keep me");
        Reply export = bench.tidemark("quarantine", "1").succeeded();
        assertThat(export.err()).contains("tidemark load s FILE --decimal-mark comma --date-order dmy");
        String mended = export.out().replace(";soon;", ";02/01/2026;").replace("\u0000", "");
        load(mended).failed(2, "--date-order");
        load(mended, "--decimal-mark", "comma", "--date-order", "dmy").succeeded();
        assertThat(bench.rows("select id, at::date, fee from tidemark_in.s order by _seq"))
                .containsExactly("a|2026-01-13|0.5", " b|2026-01-02|1234", "c|2026-01-03|1");
    }

    @Test
    void manyBadJsonLinesComeBackAsJsonLines() {
        load("{\"id\": \"a\", \"at\": \"soon\", \"fee\": 1.50}\n".repeat(2000) + "{\"id\": \"cut", "--quarantine")
                .succeeded();

        String export = bench.tidemark("quarantine", "1").succeeded().out();
        assertThat(export.lines()).hasSize(2001).endsWith("{\"id\": \"cut");
        load(export.replace("\"soon\"", "\"2026-01-01\"").replace("\"cut", "\"b\", \"at\": \"2026-01-02\"}"))
                .succeeded();
        assertThat(bench.value("select count(*), sum(fee) from tidemark_in.s")).isEqualTo("2001|3000.00");
    }

    @Test
    void theSameContentIsSkippedUnlessForcedOrVoidedOrForAnotherInput() {
        bench.load("s", GOOD);

        assertThat(load(GOOD).succeeded().out()).contains("Skipped", "load 1", "--again");
        assertThat(bench.load("other", GOOD).out()).contains("Loaded 1 row");
        bench.tidemark("void", "1").succeeded();
        assertThat(load(GOOD).succeeded().out()).contains("Loaded 1 row");
        assertThat(load(GOOD, "--again").succeeded().out()).contains("Loaded 1 row");
        assertThat(bench.tidemark("loads", "s", "--json").json().findValuesAsString("is_voided"))
                .containsExactly("false", "false", "true");
    }

    @Test
    void loadsOfTheSameFilesThatRaceStoreThemOnce() throws SQLException {
        String a = bench.file("a.csv", GOOD);
        String b = bench.file("b.csv", GOOD + "b,2026-01-01,2\n");
        ExecutorService threads = Executors.newCachedThreadPool();
        List<CompletableFuture<Reply>> racers;
        try (Connection gate = Queries.connect(bench.url())) {
            Queries.rows(gate, "begin; lock tidemark_in.s");
            racers = Stream.of(List.of(a, b), List.of(b, a))
                    .map(files -> CompletableFuture.supplyAsync(
                            () -> bench.tidemark("load", "s", files.get(0), files.get(1)), threads))
                    .toList();
            Processes.await("both loads wait", () -> sessions("wait_event_type = 'Lock'") == 2);
        }

        racers.forEach(racer -> racer.join().succeeded());
        threads.shutdown();
        assertThat(bench.value(COUNTS)).isEqualTo("3|2");
    }

    private int sessions(String condition) {
        return Integer.parseInt(bench.value("select count(*) from pg_stat_activity where datname = current_database()"
                + " and application_name = 'tidemark' and pid <> pg_backend_pid() and " + condition));
    }

    /** A lock stops the load at each of the tables that it writes, in turn. */
    @ParameterizedTest
    @ValueSource(strings = {"tidemark_store.ledger", "tidemark_store.quarantine"})
    void aLoadThatIsKilledLeavesNothing(String table) throws SQLException {
        String file = bench.file("big.csv", GOOD + "b,2026-01-01,2\n".repeat(20_000) + "c,soon,3\n");
        try (Connection gate = Queries.connect(bench.url())) {
            Queries.rows(gate, "begin; lock " + table);
            Process load =
                    Processes.start(Map.of("TIDEMARK_DB", bench.url()), List.of(), "load", "s", file, "--quarantine");
            Processes.await("the load waits", () -> sessions("wait_event_type = 'Lock'") == 1);
            load.destroyForcibly().onExit().join();
        }
        Processes.await("its sessions have ended", () -> sessions("true") == 0);

        assertThat(bench.value(COUNTS)).isEqualTo("0|0");
        assertThat(bench.tidemark("load", "s", file, "--quarantine").succeeded().out())
                .contains("20,001 rows");
    }

    @Test
    void aReplacedLoadLeavesLaterRunsAndEarlierOnesStillReproduce() {
        load(GOOD).succeeded();
        bench.run();

        load("id,at,fee\na,soon,7\n", "--replace", "1").failed(2, "'soon'");
        assertThat(bench.value("select is_voided from tidemark.loads")).isEqualTo("f");
        load("id,at,fee\na,2026-01-01,7\n", "--replace", "1").succeeded();
        bench.run();

        assertThat(bench.value("select fees from tm_p.windows")).isEqualTo("7");
        bench.tidemark("rerun", "1").succeeded();
        load(GOOD, "--replace", "1").failed(2, "voided already");
        bench.tidemark("load", "other", bench.file("o.csv", GOOD), "--replace", "2")
                .failed(2, "went into s");
        bench.tidemark("void", "99").failed(2, "no load 99");
    }

    @Test
    void whatIsPassedOverIsSaid() {
        assertThat(bench.tidemark("load", "s", bench.file("empty.jsonl", ""))
                        .succeeded()
                        .err())
                .contains("has no rows");
        assertThat(load("Report\n" + GOOD).succeeded().err()).contains("passed over 1 line above the header");
        assertThat(load("{\"id\": \"a\", \"at\": \"2026-01-01\", \"fees\": 1}")
                        .succeeded()
                        .err())
                .contains("no row has the key 'fee'");
    }

    @Test
    void aDeclaredLegacyEncodingDoesNotGarbleAUtf8File() {
        bench.apply(YAML.replace("id: id,", "id: id, file: {encoding: windows-1252},"));

        load("id,at,fee\né,2026-01-01,1\n").failed(2, "looks like UTF-8", "--encoding utf-8");
    }

    @Test
    void aDryRunSaysWhatWouldChangeOrIsRefusedAndChangesNothing() {
        String wider = bench.file("wider.yaml", YAML.replace("fee: decimal", "fee: decimal, city: text"));
        String retyped = bench.file("retyped.yaml", YAML.replace("id: text", "id: integer"));

        assertThat(bench.tidemark("apply", "--dry-run", wider).succeeded().out())
                .contains("would", "added column s.city");
        bench.tidemark("apply", "--dry-run", retyped).failed(2, "cannot become integer");
        assertThat(bench.tidemark("apply", wider).succeeded().out()).contains("added column s.city");
    }

    @Test
    void theBadRowsOfAFileWithoutAHeaderAreMendedUnderOne() {
        bench.apply("streams: {bare: {time: at, file: {header: false}, columns: {at: date, n: integer}}}");
        String load = bench.tidemark(
                        "load",
                        "bare",
                        bench.file("bare.csv", "2024-01-01,1\n2024-01-02,x\n"),
                        "--quarantine",
                        "--json")
                .succeeded()
                .json()
                .at("/0/load_id")
                .asString();

        Reply badRows = bench.tidemark("quarantine", load).succeeded();
        bench.tidemark("load", "bare", bench.file("mended.csv", badRows.out().replace(",x\n", ",2\n")), "--header")
                .succeeded();

        assertThat(badRows.err()).contains("FILE --header");
        assertThat(bench.rows("select n from tidemark_in.bare order by at")).containsExactly("1", "2");
    }
}
