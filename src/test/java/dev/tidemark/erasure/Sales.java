package dev.tidemark.erasure;

import dev.tidemark.testing.Workbench;

/** A small job with two people, of whom u7 is to be erased. */
final class Sales {
    static final String YAML = """
            streams:
              s: {id: id, time: at, personal: {subject: who, columns: [email]},
                  columns: {id: integer, who: text, email: text, amount: decimal, at: timestamp}}
            dimensions:
              d: {key: [who], personal: {subject: who, columns: [name]}, columns: {who: text, name: text, city: text}}
            pipelines:
              p:
                from: s
                lookups: [{dimension: d, select: [city]}]
                window: {type: tumbling, size: 1d}
                group_by: [city]
                aggregates: {total: sum(amount)}
                late: {allowed: forever}
                finish: true
            """;

    static final String HEADER = "id,who,email,amount,at\n";
    static final String ROWS =
            HEADER + "1,u7,seventh@example.com,1.50,2020-01-01\n2,u70,other@example.com,2,2020-01-01\n";

    private Sales() {}

    static void start(Workbench bench, String yaml) {
        bench.apply(yaml);
        bench.load("d", "who,name,city\nu7,Seventh,Oslo\nu70,Other,Rome\n");
        bench.load("s", ROWS);
        bench.run();
    }

    static void verifyAndRerunAll(Workbench bench) {
        for (String run : bench.rows("select run_id from tidemark.runs where not is_pruned")) {
            bench.tidemark("verify", run).succeeded();
            bench.tidemark("rerun", run).succeeded();
        }
    }
}
