package dev.tidemark.run;

import static java.util.stream.Collectors.joining;

import dev.tidemark.testing.Workbench;
import java.util.stream.Stream;

/** Meters whose clock offsets are in a dimension, under one pipeline of each kind. */
public final class Fleet {
    public static final String OFFSETS = "{dimension: clocks, column: skew}";
    public static final String DEFINITION = """
            streams:
              readings:
                id: id
                time: at
                arrival: got
                source: meter
                changes: true
                personal: {subject: meter}
                columns: &columns {id: integer, meter: text, at: timestamp, got: timestamp, kwh: integer}
              alarms:
                time: at
                arrival: got
                source: meter
                personal: {subject: meter}
                columns: *columns
            dimensions:
              clocks:
                key: [meter]
                valid_from: since
                personal: {subject: meter}
                columns: {meter: text, since: timestamp, skew: {type: decimal, unit: s}}
            pipelines:
              tumbling:
                <<: &common
                  from: readings
                  clock_offsets: %s
                  watermark: {delay: 20s, max_ahead: 2m}
                  dedup: {keep: first}
                window: {type: tumbling, size: 1m}
                aggregates: {n: count, total: sum(kwh)}
                late: {allowed: 30s}
                checks: {fresh: {kind: late, max: 100%%, severity: warn}}
              sessions:
                <<: *common
                window: {type: session, gap: 12s}
                group_by: [meter]
                aggregates: {n: count}
                late: {allowed: 30s}
              joined:
                <<: *common
                join: {stream: alarms, match: [kwh], between: [0s, 40s], type: left, select: {alarm: id}}
                late: {allowed: 30s}
              sorted: {<<: *common, sort: true}
              amended:
                from: readings
                clock_offsets: %1$s
                window: {type: sliding, size: 2m, slide: 1m}
                aggregates: {n: count, newest: last(kwh)}
                late: {allowed: 5m}
              plain: {<<: *common}
              chained:
                from: plain
                window: {type: tumbling, size: 1m}
                aggregates: {n: count}
                late: {allowed: forever}
            """.formatted(OFFSETS);

    private static final String ROWS = """
            insert into tidemark_in.%s (id, meter, at, got, kwh)
            select i - (i %% 17 = 0)::integer * 5, 'm' || i %% 5, got - i * 7 %% 31 * interval '1s', got, i %% 11
            from generate_series(%d, %d, %d) as i, lateral (select timestamptz '2026-03-02 09:00Z' + i * interval '2s') as t (got)
            """;

    private Fleet() {}

    /** Adds ten minutes of rows. The first ten start at 09:00. */
    public static void send(Workbench bench, int period) {
        bench.rows(ROWS.formatted("readings", 300 * period, 300 * period + 299, 1));
        bench.rows(ROWS.formatted("alarms", 300 * period, 300 * period + 299, 3));
    }

    /** Each version is a meter, the hour and minute from which it holds, and an offset in seconds. */
    public static void set(Workbench bench, String... versions) {
        bench.load(
                "clocks",
                Stream.of(versions)
                        .map(version -> version.replaceAll("\\d\\d:\\d\\d", "2026-03-02T$0:00Z")
                                .replace(' ', ','))
                        .collect(joining("\n", "meter,since,skew\n", "\n")));
    }
}
