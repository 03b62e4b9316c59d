package dev.tidemark.definition;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.plan.Definition;
import dev.tidemark.yaml.DefinitionReader;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionErrorsTest {
    private static final String INPUTS = """
            streams:
              s:
                id: id
                time: at
                columns: {id: text, k: text, v: integer, at: timestamp, doc: json}
              seen:
                time: at
                arrival: at
                columns: {k: text, at: timestamp}
            dimensions:
              d: {key: [k], columns: {k: text, city: text, v: integer}}
              e: {key: [k], valid_from: since, arrival: since, columns: {k: text, town: text, since: date}}
            pipelines:
            """;
    private static final String WINDOW =
            "window: {type: tumbling, size: 1m}, aggregates: {n: count}, late: {allowed: 0s}";

    private static Definition read(String yaml) {
        return DefinitionReader.read(
                "t.yaml", yaml, (pipeline, text, scope) -> new Expression(text, Type.INTEGER, List.of()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            form: s                                                    | Did you mean 'from'?
            from: z                                                    | unknown stream or dimension 'z'
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: count} | needs 'late'
            from: s, WINDOW, sort: true                                | a pipeline has one operator
            from: s, WINDOW, group_by: [kk]                            | Did you mean 'k'?
            from: s, WINDOW, group_by: [k, k]                          | names a column twice
            from: s, late: {allowed: 1s}                               | 'late' needs a 'window' or a 'join'
            from: s, watermark: {column: at, delay: 1s}                | 'delay' cannot go with 'column'
            from: s, watermark: {delay: 30}                            | expected a duration
            from: s, watermark: {delay: -1s}                           | not negative
            from: s, watermark: {delay: 99999999999d}                  | at most 1,000 years
            from: s, watermark: {batch: 0}                             | a whole number above 0
            from: s, time: v                                           | needs a timestamp or date column
            from: s, clock_offsets: {a: 1s}                            | needs a stream with a 'source'
            from: seen, dedup: {within: 1s}                            | 'dedup' needs a key
            from: s, finish: perhaps                                   | expected true or false
            from: s, lookups: [{dimension: d, select: [v]}]            | there is already a column 'v'
            from: s, lookups: [{dimension: seen, select: [k]}]         | is a stream, but this needs a dimension
            from: s, lookups: [{dimension: d, select: [city], max_age: 1s}] | needs a dimension with 'valid_from'
            from: s, lookups: [{dimension: e, select: [town], at: latest, max_age: 1s}] | cannot go with 'at: latest'
            from: s, lookups: [{dimension: e, select: [town], history: as_known}] | only one of 's' and 'e'
            from: s, lookups: [{dimension: d, select: [city], match: {v: k}}] | cannot match 'k'
            from: s, lookups: [{dimension: d, select: [city]}, {dimension: d, select: {c: city}}] | two lookups
            from: s, derive: {_x: v}                                   | is reserved
            from: s, derive: {Big Fee: v}                              | as in 'big_fee'
            from: s, where: v                                          | must be boolean
            from: d, sort: true                                        | takes only 'lookups'
            from: s, join: {stream: s, match: [k], between: [0s, 1s]}, late: {allowed: 0s} | joined to itself
            from: s, join: {stream: seen, match: [k], between: [0s, 1s]}, late: {allowed: 0s} | only one of
            from: s, window: {type: sliding, size: 1s, slide: 2s}, aggregates: {n: count}, late: {allowed: 0s} | longer than
            from: s, window: {type: sliding, size: 1d, slide: 1ms}, aggregates: {n: count}, late: {allowed: 0s} | 50,000 windows
            from: s, window: {type: calendar, unit: day, zone: Europe/Berln}, aggregates: {n: count}, late: {allowed: 0s} | 'Europe/Berlin'
            from: s, window: {type: session, gap: 1s}, aggregates: {n: count}, late: {allowed: 0s, after: backfill} | backfill only
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: sum(k)}, late: {allowed: 0s} | sum cannot take 'k'
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: summ(v)}, late: {allowed: 0s} | Did you mean 'sum'?
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: percentile(v, 0.5)}, late: {allowed: 0s} | quote one
            from: s, window: {type: tumbling, size: 1m}, group_by: k, aggregates: {k: count}, late: {allowed: 0s} | of one name
            """)
    void aSenselessPipelineHasOneErrorWithItsLine(String pipeline, String cause) {
        assertThatThrownBy(() -> read(INPUTS + "  p: {" + pipeline.replace("WINDOW", WINDOW) + "}\n"))
                .hasMessageContainingAll("has 1 error;", "t.yaml:14: ", cause);
    }

    @Test
    void allErrorsComeAtOnceAndNoneFollowsFromAnother() {
        String yaml = """
                streams:
                  s:
                    tiem: at
                    columns: {at: timestamp, v: intger}
                dimensions:
                  s: {key: k, columns: {k: text}}
                pipelines:
                  p:
                    from: s
                    window: {type: tumbling, size: 1x}
                    aggregates: {total: sum(v)}
                    late: {allowed: forever}
                    late: {allowed: 1h}
                """;

        assertThatThrownBy(() -> read(yaml))
                .hasMessageContainingAll(
                        "has 5 errors",
                        ":3: unknown key 'tiem'",
                        ":4: unknown type 'intger'. Did you mean 'integer'?",
                        ":6: the name 's' is taken",
                        ":10: expected a duration",
                        ":13: 'late' is given twice");
    }

    @Test
    void malformedYamlNamesItsLine() {
        assertThatThrownBy(() -> read("streams:\n  s: {time: at\n  t: x\n"))
                .hasMessageContaining("t.yaml:3: this is not YAML");
    }

    @Test
    void nestingAndAliasesAreBounded() {
        assertThatThrownBy(() -> read("a: " + "[".repeat(100_000))).hasMessageContaining("levels deep");
        String bomb = IntStream.range(1, 30)
                .mapToObj(i -> "a" + i + ": &a" + i + " [*a" + (i - 1) + ", *a" + (i - 1) + "]")
                .collect(joining("\n", "a0: &a0 [x]\n", ""));
        assertThatThrownBy(() -> read(bomb)).hasMessageContaining("aliases expanded");
    }

    @Test
    void mergeKeysKeywordsAndPostgresTypeNamesAreAccepted() {
        Definition definition = read("""
                streams:
                  order: {time: end, columns: {end: timestamptz, select: varchar(20), n: int8, x: "numeric(9, 2)"}}
                pipelines:
                  a: &base {from: order, watermark: {delay: 1h30m}}
                  b: {<<: *base, finish: true}
                """);

        assertThat(definition.input("order").columns())
                .extracting(Column::type)
                .containsExactly(Type.TIMESTAMP, Type.TEXT, Type.INTEGER, Type.DECIMAL);
        assertThat(definition.pipeline("b").watermark().delay()).isEqualTo(5400 * Micros.SECOND);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yyyy-mm-dd", "YYYY-MM-dd", "yyyy-MM-dd hh:mm", "HH:mm", "%Y-%m-%d"})
    void aDatePatternThatWouldMisreadIsRefused(String pattern) {
        assertThatThrownBy(() ->
                        read("streams: {s: {time: t, columns: {t: {type: timestamp, format: '" + pattern + "'}}}}"))
                .hasMessageContaining("no usable date pattern");
    }
}
