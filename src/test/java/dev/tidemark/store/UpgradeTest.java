package dev.tidemark.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.store.schema.Migrations;
import dev.tidemark.testing.FrozenStore;
import dev.tidemark.testing.Pack;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** What users stored with a released program opens, whole, in this one. */
class UpgradeTest {
    private static final FrozenStore RELEASED = FrozenStore.ofFormat(1);

    @RegisterExtension
    final Workbench bench = Workbench.untouched("");

    /** Only its role is used. */
    @RegisterExtension
    final Workbench analyst = Workbench.untouched("");

    @BeforeEach
    void restore() {
        RELEASED.restore(bench, analyst.name());
    }

    @AfterEach
    void freeTheAnalyst() {
        bench.asSuperuser("drop owned by " + analyst.name());
    }

    /** A query for each table and view that a role may read, with the columns that it has now. */
    private static List<String> queries(String url) {
        return Queries.rows(url, """
                select format('select %s from %I.%I', string_agg(quote_ident(column_name), ', '), table_schema, table_name)
                from information_schema.columns
                where table_schema ~ '^(public|tidemark|tidemark_in|tm_.*)$' group by table_schema, table_name""");
    }

    private static Map<String, List<String>> answers(String url, List<String> queries) {
        return queries.stream()
                .collect(Collectors.toMap(
                        query -> query,
                        query -> Queries.rows(url, query).stream().sorted().toList()));
    }

    @Test
    void everyViewKeepsItsRowsAndItsGrants() {
        String asAnalyst = TestPostgres.urlAs(analyst.name(), bench.name());
        List<String> owners = queries(bench.url());
        List<String> analysts = queries(asAnalyst).stream()
                .filter(query -> !query.endsWith(".quarantine"))
                .toList();
        Map<String, List<String>> owned = answers(bench.url(), owners);
        Map<String, List<String>> granted = answers(asAnalyst, analysts);
        assertThat(owners).hasSizeGreaterThan(80);
        assertThat(analysts).anyMatch(query -> query.endsWith("public.since_opening"));

        bench.tidemark("runs").succeeded();

        assertThat(bench.value("select max(version::int) from tidemark_store.flyway_schema_history"))
                .isEqualTo(Integer.toString(Migrations.LATEST));
        assertThat(answers(bench.url(), owners)).isEqualTo(owned);
        assertThat(answers(asAnalyst, analysts)).isEqualTo(granted);
    }

    @Test
    void everyRunVerifiesAndRerunsToItsFingerprint() {
        List<String> runs = bench.rows("select run_id from tidemark.runs order by 1");
        assertThat(runs).hasSize(26);
        for (String run : runs) {
            bench.tidemark("verify", run).succeeded();
            bench.tidemark("rerun", run).succeeded();
        }
    }

    @Test
    void aPersonCanBeErasedFromTheOldRuns() {
        String personal = "    personal: {subject: buyer, columns: [%s]}\n";
        bench.apply(bench.value("select source from tidemark_store.definitions order by definition_id desc limit 1")
                .replace("\n  orders:\n", "\n  orders:\n" + personal.formatted("extra"))
                .replace("\n  buyers:\n", "\n  buyers:\n" + personal.formatted("")));
        String buyer = bench.value("select min(buyer) from tidemark_in.orders");

        assertThat(bench.tidemark("erase", "buyer=" + buyer).succeeded().out())
                .contains("runs of takings", "figures     unchanged");

        assertThat(bench.rows("select from tm_sessions.windows_by_run where buyer = '" + buyer + "'"))
                .isEmpty();
        for (String run : bench.rows("select run_id from tidemark.runs where not is_pruned")) {
            bench.tidemark("verify", run).succeeded();
            bench.tidemark("rerun", run).succeeded();
        }
    }

    @Test
    void oldRunsKeepTheirFormatAndNewOnesUseBlocks() {
        String formats = "select distinct plan ->> 'rules', plan #>> '{storage,format}'"
                + " from tidemark_store.runs join tidemark_store.pipeline_versions using (version_id) where run_id %s 26";

        assertThat(bench.run("sliding").out()).contains("Tidemark now stores results in another format");

        assertThat(bench.rows(formats.formatted("<="))).containsExactly("1|1");
        assertThat(bench.rows(formats.formatted(">"))).containsExactly("1|2");
        assertThat(bench.tidemark("diff", "previous", "current", "--pipeline", "sliding")
                        .succeeded()
                        .out())
                .doesNotContain("has changed");
    }

    @Test
    void whatWasDroppedOrRenamedByHandBlocksNothingElse() {
        String traced = "select count(outcome) from tm_sliding.trace";
        bench.rows("drop table tidemark_in.visits cascade; drop schema tm_sorted cascade;"
                + " alter view tm_sliding.trace rename _outcome to outcome");
        String before = bench.value(traced);

        bench.run("takings", "sliding");
        bench.run("sliding");

        bench.tidemark("verify", "current", "--pipeline", "sorted").succeeded();
        assertThat(bench.value(traced))
                .as("a view that could not be upgraded")
                .isEqualTo(before)
                .isNotEqualTo("0");
    }

    @Test
    void anOldDimensionTakesAVersionOfNoLengthButNoLess() {
        String insert = "insert into tidemark_in.cities (city, since, until) values ('z', '2026-01-02Z', '%s')";

        bench.tidemark("runs").succeeded();

        assertThat(bench.rows(insert.formatted("2026-01-02Z") + " returning city"))
                .containsExactly("z");
        assertThatThrownBy(() -> bench.rows(insert.formatted("2026-01-01Z"))).hasMessageContaining("check constraint");
    }

    @Test
    void oldRunsAreRestatedAndPackedAndAViewOfTheUsersIsLeftAlone() {
        bench.rows("create view tm_sliding.booked as select 'mine' as owner");
        bench.tidemark("promote", "opening").succeeded();

        assertThat(bench.value("table tm_sliding.booked")).isEqualTo("mine");
        assertThat(bench.rows("select distinct _run_id from tm_takings.restatements"))
                .containsExactly("1");
        bench.run("takings");
        assertThat(Pack.verify(bench.evidence("opening", "restated")).differences())
                .isEmpty();
        assertThat(Pack.verify(bench.evidence("restated", "current")).differences())
                .isEmpty();
    }

    @Test
    void diffAnswersAsItDid() {
        JsonNode now =
                bench.tidemark("diff", "opening", "current", "--json").exited(1).json();

        RELEASED.answer("diff.json")
                .forEachEntry((key, was) -> assertThat(now.get(key)).as(key).isEqualTo(was));
    }

    @Test
    void theNextRunsGoOnFromWhatWasStored() {
        List<String> before =
                bench.rows("select fingerprint from tidemark.runs where is_current and not finish order by pipeline");
        bench.run();
        assertThat(
                        bench.rows(
                                "select fingerprint from tidemark.runs where is_current and pipeline <> 'takings' order by pipeline"))
                .isEqualTo(before);

        bench.load(
                "orders",
                "id,till,shop,buyer,amount,extra,at,got\nj,t1,x,b1,100,,2026-03-02T09:05:00Z,2026-03-02T09:05:01Z\n");
        bench.rows("insert into visits values (5, 'x', '2026-03-02 09:06Z')");

        assertThat(bench.run("takings").out()).contains("1 row, continuing after the first 9");
        assertThat(bench.value("select total::int from city_totals")).isEqualTo("177");
        assertThat(bench.run("visited").out()).contains("1 row, continuing after the first 4");
        bench.apply(bench.value("select definition from tidemark.runs where run_id = 26") + "# A harmless edit.\n");
        assertThat(bench.run("sliding").out()).contains("1 row, continuing after the first 9");
        bench.tidemark("rerun", "current", "--pipeline", "takings").succeeded();
        bench.tidemark("prune", "--keep", "1").succeeded();
        bench.tidemark("verify", "opening").succeeded();
    }

    @Test
    void whatTheReleaseLostOrChokedOnIsRecovered() {
        String visit = "insert into tidemark_in.visits (visit_id, shop, at, _arrived_at) values (%d, 'x', now(), '%s')";
        bench.asSuperuser("set session_replication_role = replica;" + String.format(Locale.ROOT, visit, 98, "now"));
        bench.rows(String.format(Locale.ROOT, visit, 99, "infinity"));
        bench.asSuperuser("create publication everything for all tables");

        Reply choked = bench.tidemark("run", "visited");
        String insert = bench.value("select insert_id from tidemark.inserts where last_arrival = 'infinity'");
        choked.failed(2, "tidemark void --insert " + insert);
        bench.tidemark("void", "--insert", insert).succeeded();
        bench.run("visited");

        assertThat(bench.rows("select visit_id from tm_visited.enriched where visit_id > 4"))
                .containsExactly("98");
        bench.tidemark("prune", "--keep", "0").succeeded();
    }

    /** The order b was filtered because its shop was shut, and the other lookup's version is the newer. */
    @Test
    void noLookupIsBlamedOnAGuessForARunThatKeptNoVersions() {
        bench.tidemark("rerun", "restated").succeeded();
        String blamed = "select _cause, _lookup from tm_takings.diff_events(1, %s) where _event_id = 'b'";

        assertThat(bench.rows(blamed.formatted("18"))).containsExactly("dimension|");
        assertThat(bench.rows(blamed.formatted("27"))).containsExactly("dimension|shops");
    }

    @Test
    void anUpgradeThatWaitsForAReaderHoldsUpNoOther() {
        bench.rows("begin; select from tm_takings.windows");
        CompletableFuture<Reply> upgrade =
                CompletableFuture.supplyAsync(() -> bench.tidemark("runs"), work -> new Thread(work).start());
        Processes.await(
                "the upgrade waits", () -> !bench.rows(Queries.WAITING_LOCKS).isEmpty());

        assertThat(Queries.rows(
                        bench.url(), "set lock_timeout = '1min'; do 'begin perform from tm_takings.windows; end'"))
                .isEmpty();
        assertThat(upgrade).isNotDone();
        bench.rows("rollback");

        upgrade.join().succeeded();
    }

    @Test
    void aRerunThatDiffersNamesTheFunctionsThatTheReleaseDidNotRecord() {
        bench.rows("create or replace function with_tax(numeric) returns numeric language sql immutable return $1");

        assertThat(bench.tidemark("rerun", "opening").exited(1).out()).contains("with_tax(numeric)");
    }
}
