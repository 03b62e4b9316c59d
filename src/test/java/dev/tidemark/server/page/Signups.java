package dev.tidemark.server.page;

import dev.tidemark.testing.Workbench;

/** A few sign-ups: one corrects its window, one is too late, and one is a duplicate. */
final class Signups {
    static final String MARKUP = "<img src=x onerror=\"alert(1)\"><b>O'slo</b> &amp; +%20#?\\";
    static final String DEFINITION = """
            # Made up, <i>all</i> of it.
            streams:
              signups:
                id: id
                time: at
                columns: {id: text, at: timestamp, city: text, fee: integer}
            pipelines:
              by_city:
                from: signups
                window: {type: tumbling, size: 1m}
                group_by: [city]
                aggregates: {signups: count, fees: list(fee)}
                late: {allowed: 5m}
                checks: {punctual: {kind: late, max: 1%, severity: warn}}
              plain: {from: signups}
            """;
    static final String HEADER = "id,at,city,fee\n";

    private Signups() {}

    /** Makes runs 1 and 2 of {@code by_city}. */
    static void replay(Workbench bench) {
        String city = '"' + MARKUP.replace("\"", "\"\"") + '"';
        bench.apply(DEFINITION);
        bench.load("signups", HEADER + "a,2026-01-01T09:00:10Z," + city + ",1\nb,2026-01-01T09:02:00Z,,2\n");
        bench.run("by_city");
        bench.load("signups", HEADER + """
                c,2026-01-01T09:00:20Z,%1$s,3
                d,2026-01-01T09:10:00Z,Bergen,4
                <u>e</u>,2026-01-01T09:00:30Z,%1$s,5
                a,2026-01-01T09:00:10Z,%1$s,1
                """.formatted(city));
        bench.run("by_city");
    }
}
