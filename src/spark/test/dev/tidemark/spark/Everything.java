package dev.tidemark.spark;

import dev.tidemark.testing.Workbench;

/** A definition with every operator and every step before it, and disordered rows for it, night by night. */
final class Everything {
    static final String YAML = """
            streams:
              orders:
                id: id
                time: at
                arrival: seen
                source: till
                columns: {id: text, at: timestamp, seen: timestamp, till: text, shop: integer, amount: decimal}
              edits:
                id: id
                time: at
                changes: {version: rev, deleted: gone}
                columns: {id: text, at: timestamp, rev: integer, gone: boolean, shop: integer, amount: decimal}
              payments:
                time: at
                arrival: seen
                columns: {id: text, at: timestamp, seen: timestamp}
            dimensions:
              shops:
                key: [shop]
                valid_from: since
                arrival: seen
                columns: {shop: integer, since: timestamp, seen: timestamp, city: text}
              cities: {key: [city], columns: {city: text, region: text}}
              rates:
                valid_from: since
                valid_to: until
                inclusive_end: second
                version: rev
                columns: {since: timestamp, until: timestamp, rev: integer, rate: {compute: rev * 1.5}}
            pipelines:
              tumbling:
                from: orders
                watermark: {delay: 20s, idle: 2s}
                lookups: [{dimension: shops, select: [city]}, {dimension: cities, select: [region], missing: reject}]
                derive: {share: 100 / amount}
                where: shop <> 7
                window: {type: tumbling, size: 1m}
                group_by: [city]
                aggregates: {n: count, total: sum(share), ids: list(id), middle: "percentile(amount, 0.5)"}
                late: {allowed: 1m}
              sliding:
                from: orders
                dedup: {within: 1m}
                watermark: {batch: 7}
                lookups: [{dimension: shops, select: [city], history: as_known}]
                window: {type: sliding, size: 3m, slide: 1m}
                group_by: [city]
                aggregates: {n: count, last: last(amount)}
                late: {allowed: 0s, after: backfill}
              daily: {from: orders, dedup: false, window: {type: calendar, unit: day}, aggregates: {n: count}, late: {allowed: 0s}, finish: true}
              sessions:
                from: orders
                window: {type: session, gap: 20s}
                group_by: [shop]
                aggregates: {n: count}
                late: {allowed: 2m}
              joined:
                from: orders
                join: {stream: payments, match: [id], between: [-1m, 1m], type: full, select: {paid_at: at}}
                late: {allowed: 1m}
              sorted: {from: orders, watermark: {delay: 1m}, sort: true}
              plain: {from: payments, lookups: [{dimension: rates, select: [rate]}]}
              amended:
                from: edits
                where: amount > 5
                window: {type: sliding, size: 3m, slide: 1m}
                group_by: [shop]
                aggregates: {n: count, top: max(amount), ids: list(id)}
                late: {allowed: 5m}
              places: {from: shops, lookups: [{dimension: cities, select: [region]}]}
              paired:
                from: orders
                where: amount > 20
                lookups: [{stream: payments, match: [id], history: as_known, select: {paid_at: at}}]
                join: {stream: orders, where: shop < 40, match: [shop], between: [-1m, 0s], type: left, select: {other: id}}
                late: {allowed: 1m}
              zoned:
                from: orders
                lookups: [{stream: orders, match: [shop], strict: true, history: as_known, select: {before: amount}}]
                derive: {zone: "(array['Asia/Tokyo', 'UTC', 'nowhere'])[1 + shop % 3]"}
                window: {type: calendar, unit: day, offset: 10m, zone: {column: zone}}
                aggregates: {n: count filter (where before > 10), spread: stddev(amount - before)}
                metrics: {each: spread / n}
                late: {allowed: forever}
              amended_tens: {from: amended, window: {type: tumbling, size: 10m}, aggregates: {top: max(top)}}
              paired_tens: {from: paired, window: {type: tumbling, size: 10m}, aggregates: {n: count(other)}}
            """;

    private static final int ROWS = 1500;

    private Everything() {}

    static void apply(Workbench bench) {
        bench.apply(YAML);
        bench.rows("""
                select setseed(0.5);
                insert into tidemark_in.cities (city, region) select 'c' || n, 'r' || n % 2 from generate_series(0, 7) as n;
                insert into tidemark_in.rates (since, until, rev)
                select timestamptz '2026-01-01' + n / 2 * interval '5m', timestamptz '2026-01-01' + n * interval '3m', n % 3
                from generate_series(0, 19) as n;
                insert into tidemark_in.shops (shop, since, seen, city)
                select n % 60, timestamptz '2026-01-01' + floor(random() * 900) * interval '1s',
                       timestamptz '2026-01-01' + random() * interval '1000s', 'c' || floor(random() * 9)
                from generate_series(1, 1200) as n
                """);
    }

    /** Orders are stored out of arrival order, and payments in it. */
    static void addNight(Workbench bench, int night) {
        String rows =
                "from (select n, timestamptz '2026-01-01' + n * interval '1s' as seen from generate_series(%d, %d) as n) as arrivals"
                        .formatted(night * ROWS, (night + 1) * ROWS - 1);
        bench.rows("""
                insert into tidemark_in.orders (id, at, seen, till, shop, amount)
                select 'o' || n - floor(power(random(), 20) * 300), seen - power(random(), 6) * interval '6m',
                       seen, 't' || floor(random() * 3), floor(random() * 62), floor(random() * 200) / 4
                """ + rows + " order by random()");
        bench.rows("""
                insert into tidemark_in.edits (id, at, rev, gone, shop, amount)
                select 'o' || n - floor(power(random(), 3) * 600), seen - random() * interval '4m', n - floor(random() * 50),
                       random() < 0.1, floor(random() * 4), floor(random() * 50)
                """ + rows);
        bench.rows(
                "insert into tidemark_in.payments (id, at, seen) select 'o' || n - floor(random() * 40), seen - power(random(), 6) * interval '4m', seen "
                        + rows);
    }
}
