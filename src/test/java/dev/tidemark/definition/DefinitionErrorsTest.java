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
            from: z                                                    | unknown stream, dimension or pipeline 'z'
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
            from: p                                                    | in a circle: p reads p
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: round(avg(v))}, late: {allowed: 0s} | goes under 'metrics'
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: median(v)}, late: {allowed: 0s} | percentile(column, 0.5)
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: count where v > 1}, late: {allowed: 0s} | count filter (where
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: sum(v) filter (v > 1)}, late: {allowed: 0s} | count filter (where
            from: s, window: {type: calendar, unit: day, zone: k}, aggregates: {n: count}, late: {allowed: 0s} | zone: {column: k}
            from: nothing, window: {type: tumbling, size: 1m}, aggregates: {n: count} | unknown stream, dimension or pipeline
            from: s, lookups: [{dimension: p, select: [k]}]             | is a pipeline, but this needs a dimension
            from: s, metrics: {m: v}                                   | 'metrics' needs a 'window'
            from: s, WINDOW, metrics: {n: 2 * n}                       | there is already a column 'n'
            from: s, lookups: [{stream: s, select: {was: v}}]          | needs 'match'
            from: s, lookups: [{stream: d, match: [k], select: [city]}] | is a dimension, but this needs a stream
            from: d, lookups: [{dimension: e, select: [town], strict: true}] | has no meaning where 'from' is a dimension
            from: s, window: {type: calendar, unit: day, zone: {column: v}}, aggregates: {n: count}, late: {allowed: 0s} | needs a text column
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: sum(v) / count(v)}, late: {allowed: 0s} | under 'metrics'
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: count(distinct v)}, late: {allowed: 0s} | count_distinct(column)
            from: s, window: {type: tumbling, size: 1m}, aggregates: {n: stddev(k)}, late: {allowed: 0s} | stddev cannot take 'k'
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            from: timeline                                             | is a timeline
            from: window, finish: true                                 | needs 'finish: true' in window too
            from: window, dedup: false                                 | is decided once
            from: window, clock_offsets: {a: 1s}                       | is decided once
            from: window, watermark: {idle: 1s}                        | is decided once
            from: window, time: _arrived_at                            | processing time
            from: window, sort: true                                   | which change
            from: window, window: {type: session, gap: 1s}, aggregates: {n: count} | which change
            from: plain, join: {stream: s, match: [k], between: [0s, 1s]} | cannot take a pipeline's rows
            from: plain, HOURS, aggregates: {n: count}                 | needs 'late'
            from: window, HOURS, aggregates: {n: count}, late: {allowed: 1h, after: backfill} | is decided once
            from: window, HOURS, aggregates: {n: count}, group_by: [window_start] | Rename the column
            from: window, HOURS, aggregates: {n: count(ids)}           | is a list
            from: window, HOURS, aggregates: {n: max(mean)}            | a fraction in text
            from: window, HOURS, aggregates: {n: sum(v)}               | the output of 'window' has no column 'v'
            from: visits, HOURS, aggregates: {n: count}, late: {allowed: 1m} | must allow 1h
            from: visits, HOURS, aggregates: {n: count}, time: window_start, late: {allowed: 2h} | must allow forever
            from: s, lookups: [{stream: edits, match: [id], select: {edited: at}}] | cannot be looked up
            """)
    void aSenselessReaderHasOneErrorWithItsLine(String pipeline, String cause) {
        String yaml = INPUTS.replace(
                        "dimensions:",
                        "  edits: {id: id, time: at, changes: true, columns: {id: text, at: timestamp}}\ndimensions:")
                + "  p: {" + pipeline.replace("HOURS", "window: {type: tumbling, size: 1h}") + "}\n" + """
              timeline: {from: d}
              plain: {from: s}
              window: {from: s, window: {type: tumbling, size: 1m}, aggregates: {ids: list(id), mean: avg_exact(v)}, late: {allowed: 0s}}
              visits: {from: s, window: {type: session, gap: 1m}, aggregates: {n: count}, late: {allowed: 1h}}
            """;
        assertThatThrownBy(() -> read(yaml)).hasMessageContainingAll("has 1 error;", "t.yaml:15: ", cause);
    }

    @Test
    void anErrorInAnUpstreamIsNotRepeatedInItsReadersAndACircleIsOneError() {
        assertThatThrownBy(() -> read(INPUTS + "  b: {from: a, derive: {x: y}}\n  a: {from: s, time: v}\n"))
                .hasMessageContainingAll("has 1 error;", "t.yaml:15: ");
        assertThatThrownBy(() -> read(INPUTS + "  a: {from: b}\n  b: {from: c}\n  c: {from: a}\n"))
                .hasMessageContainingAll("has 1 error;", "a reads b reads c reads a");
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
