package dev.tidemark.server;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.stream.IntStream;

/** A small definition for the server's tests. */
final class Served {
    static final String ROWS = "/v1/inputs/s/rows";
    static final String YAML = """
            streams:
              s:
                id: id
                time: at
                columns: {id: text, at: timestamp, v: decimal}
            dimensions:
              d: {key: [id], columns: {id: text, city: text}}
            pipelines:
              p:
                from: s
                window: {type: tumbling, size: 1m}
                aggregates: {total: sum(v)}
                late: {allowed: 1h}
            """;

    private Served() {}

    static String withShed(String shed) {
        return YAML.replace("    id: id\n", "    id: id\n    shed: " + shed + "\n");
    }

    /** Rows with ids of their own, a minute apart. */
    static String csv(String batch, int rows) {
        return IntStream.range(0, rows)
                .mapToObj(i -> batch + "-" + i + "," + Instant.ofEpochSecond(60L * i) + ",1\n")
                .collect(joining("", "id,at,v\n", ""));
    }
}
