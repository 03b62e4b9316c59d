package dev.tidemark.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.FaultyProxy;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a role or a database has set for its own users must not reach Tidemark's work. */
class SessionTest {
    private static final String SLOW = """
            streams:
              s: {time: at, capture: {query: 'select 1 as v, now() as at from pg_sleep(0.8)', cursor: v, overlap: 0},
                  columns: {v: integer, at: timestamp}}
            pipelines:
              p: {from: s, checks: {slow: {kind: sql, severity: block, query: 'select from pg_sleep(0.8) as nap where nap is null'}}}
            """;

    @RegisterExtension
    final Workbench bench = Workbench.untouched("");

    private static void setForRole(Workbench on, String... settings) {
        Stream.of(settings).forEach(setting -> TestPostgres.administer("alter role " + on.name() + " set " + setting));
    }

    @ParameterizedTest
    @ValueSource(strings = {"statement_timeout", "idle_in_transaction_session_timeout", "transaction_timeout"})
    void aRolesTimeoutCancelsNoCaptureOrRun(String timeout) {
        assumeTrue(bench.value("select current_setting('" + timeout + "', true) is not null")
                .equals("t"));
        setForRole(bench, timeout + " = '400ms'");
        bench.apply(SLOW);

        assertThat(bench.run().out()).contains("1 accepted", "1 of 1 passed");
    }

    @Test
    void aQueryThatAUserTypesKeepsTheRolesTimeout() {
        setForRole(bench, "statement_timeout = '400ms'");

        bench.tidemark("sql", "select pg_sleep(5)").failed(3, "statement timeout");
    }

    @Test
    void noDefaultOfARoleChangesAResult() {
        try (Workbench odd = Workbench.untouched("")) {
            setForRole(
                    odd,
                    "array_nulls = off",
                    "transform_null_equals = on",
                    "quote_all_identifiers = on",
                    "datestyle = 'SQL, DMY'",
                    "intervalstyle = sql_standard",
                    "timezone_abbreviations = 'India'",
                    "standard_conforming_strings = off",
                    "xmlbinary = hex",
                    "extra_float_digits = -3",
                    "bytea_output = escape",
                    "default_transaction_isolation = serializable");
            for (Workbench each : List.of(bench, odd)) {
                each.apply("""
                        streams: {s: {time: at, columns: {t: text, n: integer, at: timestamp}}}
                        pipelines:
                          p:
                            from: s
                            derive: {same: t, next: n + 1, unknown: t = null, zoned: "at at time zone 'IST'", third: (n::float8 / 3)::text}
                            checks: {c: {kind: agreement, left: "extract(hour from at at time zone 'IST')", right: 2, severity: block}}
                        """);
                each.load("s", "t,n,at\n,,2026-01-02\nx\\y,1,2026-01-02\n");
                each.run();
                each.tidemark("verify", "1").succeeded();
            }

            assertThat(odd.fingerprint("p")).isEqualTo(bench.fingerprint("p"));
            assertThat(odd.rows("select same is null, next from tm_p.enriched order by _seq"))
                    .containsExactly("t|", "f|2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"CET", "MET", "EET", "WET", "EST5EDT"})
    void aZoneWhoseNameIsAlsoAnAbbreviationKeepsItsSummerTime(String zone) {
        bench.apply("streams: {s: {time: day, arrival: day, zone: " + zone
                + ", columns: {day: date}}}\npipelines: {p: {from: s}}");
        bench.load("s", "day\n2026-07-01\n");

        assertThat(bench.value("select extract(epoch from _arrived_at)::bigint from tidemark_in.s"))
                .isEqualTo(Long.toString(
                        LocalDate.of(2026, 7, 1).atStartOfDay(ZoneId.of(zone)).toEpochSecond()));
    }

    @Test
    void aDatabasesCollationChangesNeitherExpressionsNorTheOrderOfACapture() {
        try (Workbench icu = Workbench.untouched("template template0 locale_provider icu icu_locale 'en'")) {
            boolean hasJsonValue = bench.value("select current_setting('server_version_num')::int >= 170000")
                    .equals("t");
            for (Workbench each : List.of(bench, icu)) {
                each.apply("""
                        streams:
                          s:
                            id: id
                            time: at
                            capture: {query: "select unnest('{a,B}'::text[]) as id, date '2026-01-01' as at, jsonb_build_object('k', 'ø') as j", cursor: at, overlap: 0}
                            columns: {id: text, at: date, j: json}
                        pipelines: {p: {from: s, derive: {path: "upper(j #>> '{k}')", value: "upper(%s)"}}}
                        """.formatted(hasJsonValue ? "json_value(j, '$.k')" : "j ->> 'k'"));
                each.run();
            }

            assertThat(icu.rows("select id, path, value from tm_p.enriched order by _seq"))
                    .containsExactly("B|ø|ø", "a|ø|ø");
            assertThat(icu.fingerprint("p")).isEqualTo(bench.fingerprint("p"));
        }
    }

    @Test
    void aServerThatStopsAnsweringIsNoticedAndASlowOneIsNot() throws IOException {
        try (FaultyProxy proxy = new FaultyProxy(bench.url())) {
            CompletableFuture<Reply> waiting = CompletableFuture.supplyAsync(
                    () -> Reply.of(
                            Map.of(),
                            new byte[0],
                            "sql",
                            "select pg_sleep(4) as nap",
                            "--db",
                            proxy.url() + "&tcp_user_timeout=900"),
                    work -> new Thread(work).start());
            Processes.await(
                    "the query has started",
                    () -> !bench.rows(
                                    "select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()")
                            .isEmpty());
            proxy.freeze();

            waiting.join().failed(3, "stopped answering");
        }
        Reply.of(Map.of(), new byte[0], "sql", "select pg_sleep(3)", "--db", bench.url() + "?tcp_user_timeout=900")
                .succeeded();
    }

    @Test
    void aRunThatIsKilledInASlowCheckHoldsUpNothing() {
        String quick = SLOW.replace("0.8", "0");
        bench.apply(quick.replace("pg_sleep(0) as nap", "pg_sleep(600) as nap"));
        Process run = Processes.start(Map.of("TIDEMARK_DB", bench.url()), List.of(), "run");
        Processes.await(
                "the check has started",
                () -> !bench.rows(
                                "select from pg_stat_activity where wait_event = 'PgSleep' and query ~ '600' and datname = current_database()")
                        .isEmpty());
        run.destroyForcibly().onExit().join();

        bench.apply(quick);
        bench.run();

        assertThat(bench.rows("select status from tidemark.runs order by run_id"))
                .containsExactly("failed", "succeeded");
    }
}
