package dev.tidemark.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.testing.Workbench;
import java.util.stream.Stream;

/** A few sales with one of everything: a correction, a refusal, a duplicate, a NULL group and a pending window. */
final class Shop {
    static final String DEFINITION = """
            streams:
              sales:
                id: id
                time: at
                arrival: got
                columns: {id: text, at: timestamp, got: timestamp, shop: text, amount: decimal}
            dimensions:
              shops:
                key: [shop]
                arrival: noted
                columns: {shop: text, city: text, rent: integer, noted: timestamp}
            pipelines:
              takings:
                from: sales
                lookups: [{dimension: shops, select: [city]}]
                window: {type: tumbling, size: 1m}
                group_by: [city]
                aggregates: {n: count, total: sum(amount)}
                late: {allowed: 1m}
            """;

    private Shop() {}

    /** Leaves run 1. */
    static void open(Workbench bench) {
        open(bench, DEFINITION);
    }

    static void open(Workbench bench, String definition) {
        bench.apply(definition);
        bench.load(
                "shops", "shop,city,rent,noted\nx,Oslo,900,2026-01-01T00:00:00Z\ny,Bergen,700,2026-01-01T00:00:00Z\n");
        sell(
                bench,
                "a 00:10 00:10 x 1.50",
                "b 01:10 01:10 y 2",
                "c 00:20 01:20 x 4",
                "c 00:20 01:25 x 4",
                "d 02:30 02:30 z 8",
                "e 00:30 02:40 x 16");
        bench.run();
    }

    /** Each sale is its id, minute and second of its time and of its arrival, its shop and its amount. */
    static void sell(Workbench bench, String... sales) {
        bench.load(
                "sales",
                Stream.of(sales)
                        .map(sale -> sale.replaceAll("\\d\\d:\\d\\d", "2026-03-02T09:$0Z")
                                .replace(' ', ','))
                        .collect(joining("\n", "id,at,got,shop,amount\n", "\n")));
    }

    static void moveToMolde(Workbench bench) {
        bench.load("shops", "shop,city,rent,noted\ny,Molde,700,2026-03-03T08:00:00Z\n");
    }

    /** As a superuser could, with triggers off. */
    static void edit(Workbench bench, String statement) {
        bench.asSuperuser("set session_replication_role = replica; " + statement);
    }
}
