package dev.tidemark.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Case;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CommandLineTest {
    @RegisterExtension
    final Workbench bench = Workbench.untouched("");

    @Test
    void everyCommandHasHelpWithAnExample() {
        String overview = bench.tidemark("--help").succeeded().out();
        List<String> commands = Pattern.compile("(?m)^  ([a-z]+) {2,}[A-Z]")
                .matcher(overview)
                .results()
                .map(found -> found.group(1))
                .toList();

        assertThat(commands).contains("apply", "load", "run", "rerun", "runs", "sql", "db", "demo");
        for (String command : commands) {
            assertThat(bench.tidemark(command, "--help").succeeded().out())
                    .containsPattern("Example:\\R  .*tidemark " + command);
        }
        assertThat(bench.tidemark("--version").succeeded().out()).matches("tidemark \\d+\\.\\d+\\.\\d+\\R");
    }

    @Test
    void badUsageIsStatusTwo() {
        bench.tidemark("aply").failed(2, "Did you mean 'apply'?");
        bench.tidemark("run", "--threads", "0").failed(2, "threads");
        bench.tidemark("run").failed(2, "no definition yet");
        bench.tidemark("rerun", "7").failed(2, "no run 7");
        bench.tidemark("apply", "nowhere.yaml").failed(2, "There is no file nowhere.yaml");
        bench.tidemark("sql", "select * from nothing").failed(2, "\"nothing\" does not exist");
        bench.tidemark("db", "start").failed(2, "for the embedded database");
    }

    @Test
    void aDatabaseThatCannotBeReachedIsStatusThreeAndShowsNoPassword() throws IOException {
        int closedPort;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = socket.getLocalPort();
        }
        String refused = "postgresql://ann:hunter2@127.0.0.1:" + closedPort + "/sales";

        bench.tidemark("runs", "--db", refused).failed(3, "Cannot connect to postgresql://ann@127.0.0.1");
        bench.tidemark("runs", "--db", bench.url().replace(":secret-", ":hunter2") + "x")
                .exited(3);
        for (String[] arguments : List.of(
                new String[] {"runs", "--verbose", "--db", refused},
                new String[] {
                    "--db", "jdbc:postgresql://127.0.0.1:" + closedPort + "/s?password=hunter2", "runs", "--verbose"
                },
                new String[] {"runs", "--verbose", "--db", "mysql://ann:hunter2@127.0.0.1/sales"},
                new String[] {"runs", "--bd=" + refused})) {
            assertThat(bench.tidemark(arguments).err()).startsWith("error: ").doesNotContain("hunter2");
        }
    }

    @Test
    void aWrongDefinitionCreatesNoEmbeddedDatabase() {
        Path home = bench.folder().resolve("home");

        bench.tidemark("apply", "--home", home.toString(), bench.file("t.yaml", "stream: {}"))
                .failed(2, "Did you mean 'streams'?");

        assertThat(home).doesNotExist();
    }

    @Test
    void aBadCellOrAMissingFileStoresNothing() {
        Case.named("02-corrections").apply(bench);
        String good = bench.file("good.csv", "id,at\na,2026-01-01T00:00:00Z\n");
        String bad = bench.file("bad.csv", "id,at\nb,2026-01-01T00:00:00Z\nc,soon\n");

        bench.tidemark("load", "signups", good, bad).failed(2, "bad.csv:3", "column at", "'soon'");
        bench.tidemark("load", "signups", good, "nowhere.csv").failed(2, "nowhere.csv");
        bench.tidemark("load", "signup", good).failed(2, "Did you mean 'signups'?");

        assertThat(bench.value(
                        "select (select count(*) from tidemark_in.signups), (select count(*) from tidemark.loads)"))
                .isEqualTo("0|0");
    }

    @Test
    void theSummarySaysWhatHappenedAndItsQueryWorks() {
        Case flights = Case.named("11-flights");
        flights.apply(bench);
        flights.load(bench, 0, 1);

        String summary = bench.run("hourly").out();

        String late = bench.value("select count(*) from tm_hourly.trace where _outcome = 'late'");
        String missed = bench.value("select count(*) from tm_hourly.enriched where _weather_seq is null");
        assertThat(summary)
                .contains("hourly: run 1 succeeded", "weather missed " + missed, bench.fingerprint("hourly"))
                .contains("WARNING      " + late + " rows left out (" + late + " late)")
                .containsPattern("\\d+ corrections")
                .containsPattern("pending .* the watermark is only at 2013-.*, held by departures/");
        String query = summary.replaceFirst("(?s).*tidemark sql '(.*)'.*", "$1");
        assertThat(bench.tidemark("sql", query).succeeded().out().lines()).hasSize(12);
        assertThat(bench.run("hourly", "--json").json().at("/0/outcomes/late").asString())
                .isEqualTo(late);
        assertThat(bench.tidemark("runs", "--json").json().at("/0/is_current").asBoolean())
                .isTrue();
    }

    @Test
    void sqlPrintsEachFormatExactly() {
        String query = "select 12345678901234567890.50 as n, true as b, null as z, '' as e, E'北,\"\\n' as t,"
                + " timestamptz '2026-01-01 01:00+01' as at, '{\"a\": 1}'::jsonb as j where '{}'::jsonb ? 'a' is false";

        assertThat(bench.tidemark("sql", query, "--format", "csv").out())
                .isEqualTo(
                        "n,b,z,e,t,at,j\n12345678901234567890.50,true,,\"\",\"北,\"\"\n\",2026-01-01T00:00:00Z,\"{\"\"a\"\": 1}\"\n");
        assertThat(bench.tidemark("sql", query, "--json").out())
                .contains(
                        "{\"n\": 12345678901234567890.50, \"b\": true, \"z\": null, \"e\": \"\", \"t\": \"北,\\\"\\n\","
                                + " \"at\": \"2026-01-01T00:00:00Z\", \"j\": {\"a\": 1}}");
        assertThat(bench.tidemark("sql", "select E'北\\x1b' as t, 1 as count")
                        .out()
                        .lines())
                .containsExactly("t       count", "------  -----", "北\\x1b      1");
    }

    @Test
    void theDemoFitsAScreenRunsTwiceAndLeavesTheUsersDatabaseAlone() {
        Map<String, String> environment = Map.of(
                "TIDEMARK_DB", bench.url(), "TIDEMARK_HOME", bench.folder().toString());

        String story = Reply.of(environment, new byte[0], "demo").succeeded().out();

        assertThat(story.lines()).hasSizeLessThan(24);
        assertThat(story)
                .contains("the same fingerprint")
                .containsPattern("Oslo +2 +3 +s5")
                .contains("Order o2 is refunded", "from 165 to 120");
        assertThat(Reply.of(environment, new byte[0], "demo").succeeded().out()).isEqualTo(story);
        assertThat(bench.value("select to_regnamespace('tidemark') is null")).isEqualTo("t");
        assertThat(bench.tidemark("--home", bench.folder().resolve("demo").toString(), "runs")
                        .out()
                        .lines())
                .hasSize(7);
    }
}
