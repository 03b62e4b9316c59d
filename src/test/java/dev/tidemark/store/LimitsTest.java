package dev.tidemark.store;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Each limit that the docs state is the real one. */
class LimitsTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    private static String each(int count, String piece, String between) {
        return IntStream.range(0, count)
                .mapToObj(i -> piece.replace("#", Integer.toString(i)))
                .collect(joining(between));
    }

    private static String stream(int columns, String type) {
        return "streams: {s: {time: at, columns: {at: timestamp, " + each(columns - 1, "c#: " + type, ", ") + "}}}\n";
    }

    private void auditsAndPrunes(String pipeline) {
        bench.tidemark("verify", "current", "--pipeline", pipeline).succeeded();
        bench.tidemark("rerun", "current", "--pipeline", pipeline).succeeded();
        assertThat(bench.tidemark("diff", "previous", "current", "--pipeline", pipeline, "--events", "--json")
                        .exited(1)
                        .json()
                        .get("event_count")
                        .asInt())
                .isPositive();
        bench.tidemark("explain", pipeline, "--seq", bench.value("select max(_seq) from tidemark_in.s"))
                .succeeded();
        assertThat(bench.tidemark("prune", pipeline, "--keep", "0", "--json")
                        .succeeded()
                        .json()
                        .at("/0/rows_freed")
                        .asInt())
                .isPositive();
    }

    @Test
    void fiveHundredAggregatesOfAnySizeWork() {
        bench.apply(stream(2, "decimal")
                + "pipelines: {p: {from: s, window: {type: tumbling, size: 1m}, late: {allowed: 1h}, aggregates: {"
                + each(500, "a#: sum(c0)", ", ") + "}}}");
        String value = "1234567890123456789012345678901234567";
        bench.load("s", "at,c0\n2026-01-01T00:00:00Z," + value + "\n2026-01-01T00:05:00Z,1\n");
        bench.run();
        bench.load("s", "at,c0\n2026-01-01T00:00:01Z,1\n");
        bench.run();

        assertThat(bench.value("select a0 - _previous_a0, _previous_a499 from tm_p.corrections"))
                .isEqualTo("1|" + value);
        assertThat(bench.value("select reltuples from pg_class where relname = 'p_1_publications_packed'"))
                .as("the rows that the planner knows of")
                .isEqualTo("2");
        auditsAndPrunes("p");
    }

    @Test
    void hundredsOfShortTextsMayBeDerivedAndLookedUp() {
        bench.apply(stream(2, "text") + "dimensions: {d: {key: [c0], columns: {c0: text, name: text}}}\n"
                + "pipelines: {p: {from: s, lookups: [{dimension: d, select: {" + each(400, "l#: name", ", ")
                + "}}], derive: {twice: l0 || l399}, sort: true}}");
        bench.load("s", "at,c0\n2026-01-01,k\n");
        for (String name : List.of("a".repeat(21), "b".repeat(21))) {
            bench.load("d", "c0,name\nk," + name + "\n");
            bench.run();
        }

        assertThat(bench.value("select twice from tm_p.ordered")).isEqualTo("b".repeat(42));
        auditsAndPrunes("p");
    }

    @ParameterizedTest
    @CsvSource({"c0 + #, 541", "d# + 1, 542"})
    void hundredsOfDerivedColumnsMayBeIndependentOrEachReadTheLast(String expression, String last) {
        String derive = IntStream.range(0, 540)
                .mapToObj(i -> "d" + (i + 1) + ": " + expression.replace("#", Integer.toString(i)))
                .collect(joining(", "));
        bench.apply(stream(249, "integer") + "pipelines: {p: {from: s, derive: {d0: c0, " + derive + "}}}");
        bench.load("s", "at," + each(248, "c#", ",") + "\n2026-01-01," + each(248, "2", ",") + "\n");
        bench.run();

        assertThat(bench.value("select d540 from tm_p.enriched")).isEqualTo(last);
    }

    @Test
    void aPipelineWithoutAWindowHas790ColumnsAndMoreAreRefusedAtApply() {
        bench.tryApply(stream(800, "integer") + "pipelines: {p: {from: s}}").failed(2, "790", "nothing was changed");
        bench.apply(stream(790, "integer") + "pipelines: {p: {from: s}}");
        bench.run();
        bench.load("s", "at," + each(789, "c#", ",") + "\n2026-01-01," + each(789, "#", ",") + "\n");
        bench.run();

        auditsAndPrunes("p");
    }

    /** Rows grow by a byte or two at a time, across the limit, and PostgreSQL itself says which of them fit. */
    @ParameterizedTest
    @CsvSource({"text, abcdefghijklmnopqrs, t", "decimal, 1234567890123456789012345678901.2, 3456"})
    void aRowIsBadJustWhenPostgresqlCannotHoldIt(String type, String value, String more) {
        int columns = type.equals("text") ? 400 : 380;
        bench.apply(stream(columns, type));
        StringBuilder csv = new StringBuilder("at," + each(columns - 1, "c#", ",") + "\n");
        int fit = 0;
        for (int longer = 0; longer < 200; longer += 3) {
            String cells = (value + more + ",").repeat(longer) + each(columns - 1 - longer, value, ",");
            csv.append("2026-01-01,").append(cells).append('\n');
            fit += bench.tidemark(
                                            "sql",
                                            "insert into tidemark_in.s values ('2026-01-01', '"
                                                    + cells.replace(",", "', '") + "')")
                                    .status()
                            == 0
                    ? 1
                    : 0;
        }

        JsonNode loaded = bench.tidemark("load", "s", bench.file("wide.csv", csv.toString()), "--quarantine", "--json")
                .succeeded()
                .json()
                .get(0);

        assertThat(fit).isBetween(1, 66);
        assertThat(loaded.get("rows").asInt()).isEqualTo(fit);
        assertThat(bench.rows("select distinct reasons[1] ~ 'holds 8,160' from tidemark.quarantine"))
                .containsExactly("t");
    }

    @Test
    void aLoadOfManyFilesTakesFewLocks() {
        bench.apply(stream(2, "integer"));
        bench.rows("""
                create table locks (held bigint);
                create function count_locks() returns trigger language plpgsql as
                    'begin insert into locks select count(*) from pg_locks where pid = pg_backend_pid(); return null; end';
                create trigger count_locks after insert on tidemark_in.s execute function count_locks()""");
        Stream<String> files =
                IntStream.range(0, 300).mapToObj(i -> bench.file(i + ".csv", "at,c0\n2026-01-01," + i % 299 + "\n"));

        bench.tidemark(Stream.concat(Stream.of("load", "s"), files).toArray(String[]::new))
                .succeeded();

        assertThat(bench.value("select count(*), max(held) < 64 from locks")).isEqualTo("299|t");
    }
}
