package dev.tidemark.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.server.Server;
import dev.tidemark.server.ServerOptions;
import dev.tidemark.testing.Client;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComputedColumnsTest {
    private static final String READINGS = """
            streams:
              s:
                time: at
                arrival: seen
                zone: %s
                %s
                columns:
                  at: {type: timestamp, compute: 'day + clock::time'}
                  seen: {compute: "at + interval '1 minute'"}
                  n: integer
                  day: date
                  clock: text
                  share: {type: decimal, compute: 100 / n}
            """;
    private static final String CSV = "n,day,clock\n1,2024-10-27,02:30\n2,2024-03-31,02:30\n3,2024-07-01,24:00\n";
    private static final String VALUES =
            "values (1, date '2024-10-27', '02:30'), (2, '2024-03-31', '02:30'), (3, '2024-07-01', '24:00')";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @RegisterExtension
    final Workbench producer = Workbench.untouched("");

    private List<String> stored() {
        return bench.rows(
                "select count(*), to_char(at at time zone 'UTC', 'MM-DD HH24:MI'), _arrived_at - at, share from tidemark_in.s group by n, 2, 3, 4 order by n");
    }

    @ParameterizedTest
    @CsvSource({
        "Europe/Berlin, 10-27 00:30, 03-31 01:30, 07-01 22:00",
        "CET, 10-27 00:30, 03-31 01:30, 07-01 22:00",
        "'+02:30', 10-27 00:00, 03-31 00:00, 07-01 21:30"
    })
    void everyRouteStoresTheSameValues(String zone, String first, String second, String third) {
        bench.rows("create table source (n, day, clock) as " + VALUES);
        bench.apply(READINGS.formatted("'" + zone + "'", "capture: {table: source, cursor: n, overlap: 0}"));
        bench.rows(
                "grant usage on schema tidemark_in to %1$s; grant usage on tidemark_in._seq to %1$s; grant insert on tidemark_in.s to %1$s"
                        .formatted(producer.name()));

        bench.tidemark("capture").succeeded();
        bench.load("s", CSV);
        Queries.rows(
                TestPostgres.urlAs(producer.name(), bench.name()),
                "set timezone = 'Asia/Tokyo'; insert into tidemark_in.s (n, day, clock) " + VALUES);
        bench.asSuperuser("drop owned by " + producer.name() + "; set session_replication_role = replica;"
                + " insert into tidemark_in.s (n, day, clock, share) select *, 0 from (" + VALUES + ") as given");
        try (Server server = Server.start(bench.application(), ServerOptions.onPort(0))) {
            new Client(server.url()).post("/v1/inputs/s/rows", "text/csv", CSV).was(200);
        }

        assertThat(stored())
                .containsExactly(
                        "5|" + first + "|00:01:00|100", "5|" + second + "|00:01:00|50", "5|" + third + "|00:01:00|33");
    }

    @Test
    void aProducersOwnSettingsNeitherCountNorChange() {
        bench.apply("streams: {s: {time: at, columns: {written: text, at: {compute: 'written::timestamptz'}}}}");

        bench.rows(
                "begin; set local timezone_abbreviations = 'India'; insert into tidemark_in.s (written) values ('2024-01-01 12:00 IST')");

        assertThat(bench.value(
                        "select at at time zone 'UTC', current_setting('timezone_abbreviations') from tidemark_in.s"))
                .isEqualTo("2024-01-01 10:00:00|India");
        bench.rows("rollback");
    }

    @Test
    void doubtfulLocalTimesAreCounted() {
        bench.apply(READINGS.formatted("Europe/Berlin", ""));

        assertThat(bench.load("s", CSV).err())
                .contains("at has 1 local time that occurs twice", "1 local time that does not occur");
    }

    @Test
    void aRowThatCannotBeComputedIsABadRowAtItsLine() {
        bench.apply(READINGS.formatted("UTC", ""));
        String good = "1,2024-01-01,09:00\n".repeat(12_000);
        String file = bench.file(
                "s.csv",
                "n,day,clock\n0,2024-01-01,09:00\nx,2024-01-01,09:00\n" + good + "1,2024-01-01,\n1,2024-01-01,now\n");

        bench.tidemark("load", "s", file)
                .failed(
                        2,
                        "4 bad rows",
                        "s.csv:2",
                        "column share cannot be computed: division by zero",
                        "s.csv:12004: column at is computed as NULL");
        bench.tidemark("load", "s", file, "--quarantine").succeeded();

        assertThat(stored()).containsExactly("12000|01-01 09:00|00:01:00|100");
        assertThat(bench.rows("select line from tidemark.quarantine")).containsExactly("2", "3", "12004", "12005");
        assertThatThrownBy(
                        () -> bench.rows("insert into tidemark_in.s (n, day, clock) values (1, '2024-01-01', 'now')"))
                .hasMessageContaining("'now'");
    }

    @Test
    void aChangedExpressionAppliesToLaterRowsOnly() {
        String yaml = READINGS.formatted("UTC", "") + "pipelines: {p: {from: s}}";
        String insert = "insert into tidemark_in.s (n, day, clock, share) values (%d, '2024-01-0%<d', '09:00', 7)";
        bench.apply(yaml);
        bench.rows(insert.formatted(1));
        bench.run();

        assertThat(bench.apply(yaml.replace("100 / n", "10 / n")).out()).contains("changed how s.share is computed");
        bench.rows(insert.formatted(2));
        bench.apply(yaml.replace(", compute: 100 / n", ""));
        bench.rows(insert.formatted(3));

        assertThat(bench.run().out()).contains("continuing after the first 1");
        assertThat(bench.rows("select share from tm_p.enriched order by n")).containsExactly("100", "5", "7");
        bench.tidemark("rerun", "1").succeeded();
    }

    @Test
    void aCapturedIdIsComputedAnewOnlyOnceItsCapturesAreVoided() {
        bench.rows("create table source (n, day, clock) as " + VALUES);
        String yaml = READINGS.formatted("UTC", "id: share\n    capture: {table: source, cursor: n, overlap: 9}");
        bench.apply(yaml);
        bench.tidemark("capture").succeeded();

        bench.rows(
                "update tidemark_store.input_expressions set sql = '(' || sql || ')'"); // as another server compiled it
        assertThat(bench.apply(yaml + "# a remark").out()).doesNotContain("computed");
        bench.tryApply(yaml.replace("100 / n", "10 / n")).failed(2, "s.share", "rows twice");
        assertThat(bench.apply(yaml.replace("UTC", "Asia/Tokyo")).out()).contains("void its earlier captures");

        bench.tidemark("void", "1").succeeded();
        bench.apply(yaml.replace("100 / n", "10 / n"));
    }

    @Test
    void aCapturesDeletionOutlastsAComputedFlagAndAPathReadsJsonb() {
        bench.rows(
                "create table shops (body jsonb); insert into shops values ('{\"id\": 1, \"state\": \"open\"}'), ('{\"id\": 2, \"state\": \"open\"}')");
        bench.apply("""
                dimensions:
                  d:
                    key: id
                    valid_from: since
                    deleted: gone
                    capture: {table: shops}
                    columns:
                      id: {type: integer, path: body.id}
                      state: {type: text, path: body.state}
                      since: timestamp
                      gone: {compute: state = 'shut'}
                """);
        bench.tidemark("capture").succeeded();
        bench.rows("delete from shops where body ->> 'id' = '2'");

        bench.tidemark("capture").succeeded();

        assertThat(bench.rows("select id, gone from tidemark_in.d order by _seq"))
                .containsExactly("1|f", "2|f", "2|t");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {type: timestamp, compute: now()}         | not immutable
            {type: timestamp, compute: word}          | Cast it, as in (...)::timestamp
            {compute: v}                              | 'v', which is no column here
            {compute: word, path: a.b}                | 'path' is for a column that is read
            {type: text, path: a..b}                  | a path such as
            {type: text, path: a.b, header: a}        | cannot go with 'path'
            {type: text, unit: V}                     | is for integer and decimal columns
            {type: decimal, unit: bananas}            | a unit such as
            {type: decimal, unit: V, default_unit: A} | A does not convert to V
            {type: decimal, unit_column: word}        | needs 'unit'
            {type: date, pivot: 1950}                 | two-digit year
            """)
    void aColumnThatCannotWorkIsRefused(String column, String words) {
        bench.tryApply("streams:\n  s:\n    time: at\n    columns:\n      at: date\n      word: text\n      v: "
                        + column)
                .failed(2, ":7", words);
    }

    @Test
    void aUnitShowsInTheCommentsAndCannotChange() {
        String yaml = """
                streams:
                  s: {time: at, columns: {at: date, volts: {type: decimal, unit: mV}}}
                dimensions:
                  d: {columns: {top: {type: decimal, unit: A}}}
                pipelines:
                  days:
                    from: s
                    lookups: [{dimension: d, select: {rated: top}}]
                    window: {type: calendar, unit: day}
                    aggregates: {peak: max(volts), n: count(volts)}
                    late: {allowed: forever}
                  months: {from: days, window: {type: calendar, unit: month}, aggregates: {highest: max(peak)}}
                """;
        bench.apply(yaml);

        assertThat(bench.rows("""
                        select attname || ': ' || col_description(attrelid, attnum) from pg_attribute
                        where attrelid = any ('{tm_days.enriched, tm_days.corrections, tm_months.windows}'::regclass[])
                          and col_description(attrelid, attnum) like '%]'"""))
                .containsExactlyInAnyOrder(
                        "volts: s.volts [mV]",
                        "rated: Looked up: d.top [A]",
                        "peak: max(volts) [mV]",
                        "_previous_peak: max(volts) in the revision before [mV]",
                        "highest: max(peak) [mV]");
        bench.tryApply(yaml.replace("mV", "V")).failed(2, "s.volts is stored in mV");
    }
}
