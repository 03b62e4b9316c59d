package dev.tidemark.team;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.store.Transaction;
import dev.tidemark.testing.Case;
import dev.tidemark.testing.FrozenStore;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class PlanTest {
    private static final String PATIENT = Shop.YAML.replaceFirst("allowed: 1h", "allowed: 2d");
    private static final String STORED = """
      select (select count(*) from tidemark_store.definitions), (select count(*) from tidemark_store.cuts),
             (select md5(string_agg(r::text, '' order by run_id)) from tidemark.runs as r),
             (select md5(string_agg(oid || pg_get_viewdef(oid), '' order by oid)) from pg_class where relkind = 'v' and oid >= 16384),
             (select sum(revenue) from tm_revenue.windows)""";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private Reply plan(String yaml, String... options) {
        return bench.tidemark(Stream.concat(Stream.of("plan", bench.file("next.yaml", yaml)), Stream.of(options))
                .toArray(String[]::new));
    }

    /** Makes the change for real, and holds each planned pipeline to its run. */
    private static void assertComesTrue(Workbench bench, JsonNode plan, String yaml) {
        bench.apply(yaml);
        bench.tidemark("run");
        for (JsonNode planned : plan.path("pipelines")) {
            String name = planned.path("pipeline").asString();
            String real = bench.value("select max(run_id) from tidemark.runs where pipeline = '" + name + "'");
            assertThat(planned.path("fingerprint").asString())
                    .as(name)
                    .isEqualTo(bench.value("select fingerprint from tidemark.runs where run_id = " + real));
            if (!planned.path("current_run_id").isNull()) {
                JsonNode diff = bench.tidemark(
                                "diff", planned.path("current_run_id").asString(), real, "--json")
                        .json();
                assertThat(planned.path("differences")).as(name).isEqualTo(diff.path("differences"));
            }
        }
    }

    private static List<String> names(JsonNode plan) {
        return plan.path("pipelines")
                .valueStream()
                .map(each -> each.path("pipeline").asString())
                .toList();
    }

    @Test
    void replaysWhatChangesAndItsReadersAndStoresNothing() {
        Shop.run(bench);
        String before = bench.value(STORED);

        JsonNode plan = plan(PATIENT, "--json").exited(1).json();

        assertThat(bench.value(STORED)).isEqualTo(before);
        assertThat(names(plan)).containsExactly("revenue", "monthly");
        assertThat(plan.at("/pipelines/0/causes").toString()).isEqualTo("{\"lateness\":1}");
        assertThat(plan.at("/pipelines/0/totals").toString())
                .contains("{\"name\":\"sum of revenue\",\"old\":25,\"new\":36}");
        assertComesTrue(bench, plan, PATIENT);
    }

    @Test
    void aChangeThatMovesNoFigureExitsWithZeroAndLeavesOutNewerRows() {
        Shop.run(bench);
        bench.load("orders", "order_id,shop,amount,placed_at\n6,a,100,2026-03-06T12:00Z\n");

        assertThat(plan(Shop.YAML.replace("amount > 0", "amount >= 1"))
                        .succeeded()
                        .out())
                .contains(
                        "No window would differ from run 1.",
                        "No figure would change.",
                        "orders: 1 row added, 0 voided");
    }

    @Test
    void newInputsAreEmptyAndOnlyTheReaderOfAnUnchangedUpstreamIsReported() {
        Shop.run(bench);
        String next = Shop.YAML
                        .replace(
                                "aggregates: {revenue: sum(revenue)}",
                                "aggregates: {revenue: sum(revenue), days: count}")
                        .replace("streams:\n", "streams:\n  refunds: {time: at, columns: {at: timestamp}}\n")
                        .replace("placed_at: timestamp}", "placed_at: timestamp, twice: {compute: amount * 2}}")
                + "  refunded: {from: refunds}\n";

        JsonNode plan = plan(next, "--json").exited(1).json();

        assertThat(names(plan)).contains("monthly", "refunded");
        assertThat(plan.path("pipelines")
                        .valueStream()
                        .filter(each -> each.path("changes_figures").asBoolean())
                        .map(each -> each.path("pipeline").asString()))
                .containsExactly("monthly");
        assertComesTrue(bench, plan, next);
    }

    @ParameterizedTest
    @CsvSource({"24-generated-changes", "25-generated-chains", "15-generated-others"})
    void foretellsRunsThatContinuedOthers(String name) throws IOException {
        Case example = Case.named(name);
        example.apply(bench);
        for (int part = 0; part < 2; part++) {
            example.load(bench, part, 2);
            bench.run();
        }
        String next = Files.readString(example.folder().resolve("tidemark.yaml"))
                .replaceAll("delay: \\w+", "delay: 3s")
                .replaceAll("allowed: \\w+", "allowed: 7s");

        assertComesTrue(bench, plan(next, "--json").exited(1).json(), next);
    }

    @Test
    void checksSeeTheUsersTablesAndFunctionsAndTellNoWebhook() throws IOException {
        bench.rows("""
        create table public.budget as select 30 as most;
        create function public.net(numeric) returns numeric immutable language sql as 'select $1 * 2';
        create view public.over_budget as select 1 as found from public.budget where most < 40""");
        Shop.run(bench);
        try (ServerSocket webhook = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String next = PATIENT.replace("    where: amount > 0\n", """
              where: net(amount) > 0
              webhook: http://127.0.0.1:%d/
              checks:
                budget: {kind: sql, severity: block, query: 'select 1 from tm_counts.windows, over_budget having sum(orders) = 4'}
                steady: {kind: restated, max: 0, severity: warn}
          """.formatted(webhook.getLocalPort()));

            String printed = plan(next).exited(1).out();

            assertThat(printed)
                    .containsPattern("budget +blocks the run +the query returned 1 row")
                    .containsPattern("steady +warns +it restates 1 window of run 1")
                    .contains("a check would block revenue");
            webhook.setSoTimeout(1);
            assertThatThrownBy(webhook::accept).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void findsAReaderWhoseUpstreamHasRunAheadAndTheTablesOfItsFunctions() {
        String function =
                "create or replace function public.net(x numeric) returns numeric immutable language plpgsql as 'begin return %s; exception when others then return x; end'";
        bench.rows("""
    create table public.bands (name text collate "und-x-icu", rate numeric); insert into public.bands values ('a', 2), ('B', 100);
    create table public."Caps" as select 1 as cap;""" + function.formatted("x"));
        String yaml = Shop.YAML.replace("sum(amount)", "sum(net(amount))");
        bench.apply(yaml);
        Shop.load(bench);
        bench.run();
        bench.rows(function.formatted("(select x * rate * cap from bands, \"Caps\" order by name limit 1)"));
        bench.run("revenue");

        JsonNode plan = plan(yaml, "--json").exited(1).json();

        assertThat(names(plan)).containsExactly("monthly");
        assertComesTrue(bench, plan, yaml);
        assertThat(bench.value("select revenue from tm_monthly.windows")).isEqualTo("24");
    }

    @Test
    void saysWhatItAssumedAndWhichOtherViewsWouldChange() {
        Shop.run(bench);
        bench.run("--finish");

        assertThat(plan(Shop.YAML + "    derive: {twice: amount * 2}\n")
                        .succeeded()
                        .out())
                .contains("These views would still change: enriched.", "the figures of 'run --finish'");
    }

    @Test
    void comparesWithRunsThatTheFirstReleaseStored() throws IOException {
        try (Workbench old = Workbench.untouched("")) {
            FrozenStore.ofFormat(1).restore(old, old.name());
            String next = Files.readString(Path.of("src/test/resources/releases/tidemark.yaml"))
                    .replaceAll("allowed: \\d+[sm]", "allowed: 1d")
                    .replace("delay: 30s", "delay: 1s");

            JsonNode plan = old.tidemark("plan", old.file("next.yaml", next), "--json")
                    .exited(1)
                    .json();

            old.apply(next);
            assertThat(names(plan)).contains("takings", "sessions", "paid", "sorted", "taxed");
            for (JsonNode planned : plan.path("pipelines")) {
                String current = planned.path("current_run_id").asString();
                List<String> run = new ArrayList<>(
                        List.of("run", planned.path("pipeline").asString(), "--cut", current, "--json"));
                if (planned.path("finish").asBoolean()) {
                    run.add("--finish");
                }
                JsonNode real = old.tidemark(run.toArray(String[]::new)).json().path(0);
                assertThat(planned.path("fingerprint")).as(run.toString()).isEqualTo(real.path("fingerprint"));
                assertThat(planned.path("differences"))
                        .isEqualTo(old.tidemark(
                                        "diff", current, real.path("run_id").asString(), "--json")
                                .json()
                                .path("differences"));
            }
        }
    }

    @Test
    void aRetiredPipelineThatComesBackIsComparedWithItsLastRun() {
        Shop.run(bench);
        bench.apply("project: shop\nstreams: {other: {time: at, columns: {at: timestamp}}}");

        JsonNode plan = plan(PATIENT, "--json").exited(1).json();

        assertThat(plan.at("/pipelines/0/current_run_id").asInt()).isEqualTo(1);
        assertComesTrue(bench, plan, PATIENT);
    }

    @Test
    void markdownKeepsValuesAsText() {
        bench.apply(Shop.YAML);
        bench.load("shops", "shop,city,owner\na,<b>|*x* @team,o\n");
        bench.load("orders", "order_id,shop,amount,placed_at\n1,a,5,2026-03-03T10:00Z\n");
        bench.run();

        assertThat(plan(Shop.YAML.replace("amount > 0", "amount > 5"), "--format", "markdown")
                        .exited(1)
                        .out())
                .contains("### revenue\n", "| \\<b>\\|\\*x\\* @<!-- -->team |", "| sum of revenue | 5 | 0 | -5 |");
    }

    @Test
    void refusesWhatApplyWouldAndWhatItCannotCopy() {
        bench.rows("create domain public.positive as numeric check (value > 0)");
        Shop.run(bench);

        plan(Shop.YAML.replace("project: shop", "project: other")).failed(2, "belongs to the project 'shop'");
        plan(Shop.YAML.replace("order_id: integer", "order_id: text"))
                .failed(2, "orders.order_id is stored as integer");
        plan(Shop.YAML + "    checks: {c: {kind: sql, severity: warn, query: select nosuch from tm_counts.windows}}\n")
                .failed(2, "counts.c is wrong");
        plan(Shop.YAML.replace("amount > 0", "amount::positive > 0"))
                .failed(2, "uses positive, which a plan cannot copy");
    }

    @Test
    void aRunGoesOnBesideAPlanAndAKilledPlanLeavesNothing() throws IOException {
        Shop.run(bench);
        Path temporary = Files.createDirectory(bench.folder().resolve("tmp"));
        Files.setPosixFilePermissions(bench.folder(), PosixFilePermissions.fromString("rwx--x--x"));
        try (Transaction holder = bench.database().begin()) {
            // The plan stops at this lock, with its snapshot open and most of its other locks taken.
            holder.execute(
                    "lock table "
                            + bench.value(
                                    "select oid::regclass from pg_class where relname ~ '^monthly_.*_windows$' and relkind = 'r'"));
            Process plan = Processes.start(
                    Map.of("TIDEMARK_DB", bench.url()),
                    List.of("-Djava.io.tmpdir=" + temporary),
                    "plan",
                    bench.file("next.yaml", PATIENT));
            Processes.await(
                    "the plan waits",
                    () -> !bench.rows(
                                    "select 1 from pg_locks where not granted and database = (select oid from pg_database where datname = current_database())")
                            .isEmpty());
            bench.run("revenue");
            assertThat(temporary).isNotEmptyDirectory();
            plan.destroyForcibly().onExit().join();
        }

        Processes.await("its folder is gone", () -> temporary.toFile().list().length == 0);
        assertThat(ProcessHandle.allProcesses().flatMap(process -> process.info().command().stream()))
                .noneMatch(command -> command.startsWith(temporary.toString()));
        assertThat(
                        bench.value(
                                "select count(*), max(definition_id) from tidemark_store.runs join tidemark_store.pipeline_versions using (version_id)"))
                .isEqualTo("4|1");
        assertThat(bench.value("select count(*) from tidemark_store.definitions"))
                .isEqualTo("1");
    }
}
