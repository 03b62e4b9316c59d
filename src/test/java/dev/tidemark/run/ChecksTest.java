package dev.tidemark.run;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ChecksTest {
    private static final String YAML = """
            streams:
              s: {id: id, time: at, arrival: seen, columns: {id: text, k: text, v: integer, w: decimal, at: timestamp, seen: timestamp}}
            dimensions:
              d: {key: [k], columns: {k: text, city: text}}
            pipelines:
              p:
                from: s
                lookups: [{dimension: d, select: [city]}]
                require: {small: v < 5000}
                window: {type: tumbling, size: 1m}
                aggregates: {n: count}
                late: {allowed: 0s}
            """;

    /** A row a minute, a second after its time. The last ten have twice the value; a few others are odd. */
    private static final String ROWS = """
            insert into tidemark_in.s (id, k, v, w, at, seen)
            select case n when 10 then 9 else n end, case when n in (20, 21, 22) then 'x' else 'a' end,
                   case when n = 30 then 9999 when n > 90 then 200 else 100 end,
                   case when n = 40 then null when n = 41 then 100.5 when n > 90 then 200 else 100 end,
                   to_timestamp(60 * n - case when n in (50, 51) then 600 else 0 end), to_timestamp(60 * n + 1)
            from generate_series(1, 100) as n""";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private void define(String... checks) {
        bench.apply(YAML + "    checks:\n"
                + Stream.of(checks).map(check -> "      " + check + "\n").collect(joining()));
    }

    private void fill() {
        bench.load("d", "k,city\na,Oslo\n");
        bench.rows(ROWS);
    }

    @Test
    void theSummaryNamesChecksThatHadNothingToJudge() {
        define(
                "steady: {kind: drift, column: v, over: 1d, max: 0%, severity: warn}",
                "prompt: {kind: late, max: 0%, min_rows: 101, severity: warn}",
                "whole: {kind: late, max: 2%, severity: warn}");
        fill();

        assertThat(bench.run().out())
                .contains(
                        "3 of 3 passed; ",
                        "steady had too few rows to judge in two adjacent spans of arrival time",
                        "prompt had too few rows to judge")
                .doesNotContain("whole had");
    }

    @Test
    void aRunEndsAfterItsChecks() {
        define("clock: {kind: sql, query: 'select extract(epoch from clock_timestamp()) as t', severity: warn}");
        fill();
        bench.run();

        assertThat(bench.value("""
                select extract(epoch from finished_at) >= substring(detail from '\\d{10}\\.\\d+')::numeric
                from tidemark.runs join tidemark.checks using (run_id)""")).isEqualTo("t");
    }

    @Test
    void eachKindMeasuresWhatItSaysAndPassesOnItsBound() {
        Map<String, String> expected = new LinkedHashMap<>();
        expected.put("late, max: 2%", "t|0.02|");
        expected.put("late, max: 0.0199", "f|0.02|");
        expected.put("late, max: 19%, over: 10m", "f|0.2|00:51:01");
        expected.put("late, max: 0, over: 10m, min_rows: 11", "t||");
        expected.put("duplicate, max: 0", "f|0.01|");
        expected.put("invalid, max: 1%", "t|0.01|");
        expected.put("dropped, max: 3%", "f|0.04|");
        expected.put("missing, max: 3%", "t|0.03|");
        expected.put("missing, max: 99%, over: 3m", "f|1|00:22:01");
        expected.put("lag, max: 10m", "f|601|");
        expected.put("lag, max: 10m1s", "t|601|");
        expected.put("lag, max: 1s, over: 2m", "f|601|00:51:01");
        expected.put("completeness, columns: [w, city], min: 97%", "f|0.9694|");
        expected.put("completeness, columns: [w], min: 50%, over: 2m", "t|0.5|00:40:01");
        expected.put("outliers, column: v, max: 5%", "f|0.102|");
        expected.put("outliers, column: v, max: 5%, threshold: 10", "t|0|");
        expected.put("drift, column: v, over: 10m, max: 100%", "t|1|01:40:01");
        expected.put("drift, column: v, over: 5m, max: 99%", "f|1|01:35:01");
        expected.put("agreement, left: v, right: w, tolerance: 0.5", "f|0.0102|");
        expected.put("agreement, left: 2 * v, right: w + w, max: 3%", "t|0.0204|");
        expected.put("sql, query: select from tm_p.windows where n > 1", "t|0|");
        expected.put("sql, query: 'select * from tm_p.rejects;'", "f|4|");
        List<String> settings = List.copyOf(expected.keySet());
        define(IntStream.range(0, settings.size())
                .mapToObj(i -> "c" + (100 + i) + ": {severity: warn, kind: " + settings.get(i) + "}")
                .toArray(String[]::new));
        fill();

        assertThat(bench.run().out()).contains("is current", "2 of 100 rows (2%) are late; at most 1.99% passes");

        List<String> found = bench.rows(
                "select passed, trim_scale(round(value, 4)), span_end::time from tidemark.checks order by name");
        for (int i = 0; i < settings.size(); i++) {
            assertThat(found.get(i)).as(settings.get(i)).isEqualTo(expected.get(settings.get(i)));
        }
    }

    @Test
    void aBlockedRunIsKeptForInspectionUntilSomeonePromotesIt() {
        define("punctual: {kind: late, max: 1%, severity: block}");
        bench.run();
        fill();

        assertThat(bench.tidemark("run").exited(1).out())
                .contains("was BLOCKED", "the check punctual blocks the run", "tidemark promote 2");
        assertThat(bench.rows("select run_id, status, is_current from tidemark.runs order by 1"))
                .containsExactly("1|succeeded|t", "2|blocked|f");
        assertThat(bench.value("select (select count(*) from tm_p.trace), count(*) from tm_p.trace_by_run"))
                .isEqualTo("0|100");
        bench.tidemark("rerun", "2").succeeded();

        bench.tidemark("promote", "2", "--reason", "a known outage").succeeded();
        assertThat(bench.value("select count(*) from tm_p.trace")).isEqualTo("100");
        bench.tidemark("promote", "previous").succeeded();
        assertThat(
                        bench.rows(
                                "select run_id, previous_run_id, reason, promoted_by = current_user from tidemark.promotions order by promotion_id"))
                .containsExactly(
                        "1||the run succeeded|t",
                        "2|1|by hand, over a blocking check: a known outage|t",
                        "1|2|by hand|t");
    }

    @Test
    void aQueryCanChangeNothingAndOneThatFailsBlocks() {
        bench.rows("create table public.log (n int); create function public.note() returns int language sql as"
                + " 'insert into public.log values (1) returning n'");
        define("writes: {kind: sql, severity: block, query: 'select from public.note() where false or note is null'}");

        assertThat(bench.tidemark("run").exited(1).out()).contains("could not be evaluated", "read-only transaction");
        assertThat(bench.rows("table public.log")).isEmpty();
    }

    @Test
    void aWrongCheckIsRefusedWhenItIsApplied() {
        String checks = YAML + "    checks:\n      c: {severity: warn, kind: %s}\n";

        bench.tryApply(checks.formatted("sql, query: 'select from tm_p.window'"))
                .failed(2, "p.c is wrong", "does not exist");
        bench.tryApply(checks.formatted("sql, query: 'select 1) x; commit; select (1'"))
                .failed(2, "no ';'");
        bench.tryApply(checks.formatted("late, max: 5")).failed(2, "a share from 0 to 1");
        bench.tryApply(checks.formatted("late, max: 5%, column: v")).failed(2, "does not belong");
        bench.tryApply(checks.formatted("drift, column: k, max: 5%")).failed(2, "needs a number", "needs 'over'");
        assertThat(bench.rows("select from tidemark_store.definitions")).isEmpty();
    }

    @Test
    void breachesAndFailuresAreSentToTheWebhook() throws IOException {
        List<JsonNode> received = new CopyOnWriteArrayList<>();
        HttpServer hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/", exchange -> {
            received.add(JsonMapper.shared().readTree(exchange.getRequestBody().readAllBytes()));
            exchange.sendResponseHeaders(received.size() == 1 ? 503 : 204, -1);
        });
        hook.start();
        Map<String, String> environment = Map.of(
                "TIDEMARK_DB",
                bench.url(),
                "HOOK",
                "http://127.0.0.1:" + hook.getAddress().getPort() + "/");
        try {
            bench.apply(
                    YAML + "    webhook: {env: HOOK}\n    checks: {punctual: {kind: late, max: 0, severity: warn}}\n");
            Reply.of(environment, new byte[0], "run").succeeded();
            fill();
            Reply.of(environment, new byte[0], "run").succeeded();
            bench.asSuperuser("set session_replication_role = replica; delete from tidemark_in.d");
            Reply.of(environment, new byte[0], "run").exited(3);
        } finally {
            hook.stop(0);
        }

        assertThat(received)
                .extracting(body -> body.get("event").asString() + " " + body.get("run_id"))
                .containsExactly("warned 2", "warned 2", "failed 3");
        assertThat(received.get(1).at("/checks/0/value").asDouble()).isEqualTo(0.02);
    }

    @Test
    void theManifestDescribesTheRun() {
        define("punctual: {kind: late, max: 0, severity: warn}");
        fill();
        bench.run();

        JsonNode manifest = bench.tidemark("manifest", "current").succeeded().json();

        assertThat(String.join(
                        "|",
                        manifest.get("trace_id").asString(),
                        manifest.get("definition_hash").asString()))
                .isEqualTo(bench.value("select trace_id, definition_hash from tidemark.runs"));
        assertThat(manifest.at("/outcomes/late").asInt()).isEqualTo(2);
        assertThat(manifest.at("/checks/0/passed").asBoolean()).isFalse();
        assertThat(manifest.at("/sources/0/mark").asString()).isEqualTo("1970-01-01T01:40:00Z");
        assertThat(manifest.at("/sources/0/lag_seconds").asDouble()).isEqualTo(13.0);
        assertThat(manifest.at("/sources/0/jitter_seconds").asDouble()).isEqualTo(84.0);
        assertThat(manifest.get("channels"))
                .hasSize(2)
                .allMatch(channel -> channel.get("bytes_per_second").asLong() > 0);
    }

    /** The receiver refuses whatever comes before the time that it named, so only a sender that waits gets through. */
    @ParameterizedTest
    @CsvSource({"2, 2, 1", "date, 2, 1", "3600, 1, 0"})
    void aWebhookIsCalledAgainWhenItAsksToBeUnlessThatIsTooLate(String retryAfter, int calls, int taken)
            throws IOException {
        List<Instant> times = new CopyOnWriteArrayList<>();
        AtomicInteger accepted = new AtomicInteger();
        HttpServer hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/", exchange -> {
            times.add(Instant.now());
            boolean isOpen = Instant.now().isAfter(times.get(0).plusMillis(1900));
            String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                    times.get(0).plusSeconds(3).atOffset(ZoneOffset.UTC));
            exchange.getResponseHeaders().set("Retry-After", retryAfter.replace("date", date));
            accepted.addAndGet(isOpen ? 1 : 0);
            exchange.sendResponseHeaders(isOpen ? 204 : 429, -1);
        });
        hook.start();
        try {
            bench.apply(
                    YAML + "    webhook: http://127.0.0.1:" + hook.getAddress().getPort()
                            + "/\n    checks: {punctual: {kind: late, max: 0, severity: warn}}\n");
            fill();
            bench.run();
        } finally {
            hook.stop(0);
        }

        assertThat(times).hasSize(calls);
        assertThat(accepted).hasValue(taken);
    }
}
