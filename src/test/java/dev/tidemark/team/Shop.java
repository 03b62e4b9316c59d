package dev.tidemark.team;

import dev.tidemark.testing.Workbench;

/** A small definition with a chain, a lookup and a filter, and some rows for it. */
final class Shop {
    static final String YAML = """
      project: shop
      streams:
        orders:
          id: order_id
          time: placed_at
          columns: {order_id: integer, shop: text, amount: decimal, placed_at: timestamp}
      dimensions:
        shops:
          key: [shop]
          columns: {shop: text, city: text, owner: text}
      pipelines:
        revenue:
          from: orders
          lookups: [{dimension: shops, select: [city]}]
          where: amount > 0
          window: {type: calendar, unit: day}
          group_by: [city]
          aggregates: {orders: count, revenue: sum(amount)}
          late: {allowed: 1h}
        monthly:
          from: revenue
          window: {type: calendar, unit: month}
          aggregates: {revenue: sum(revenue)}
        counts:
          from: orders
          window: {type: calendar, unit: day}
          aggregates: {orders: count}
          late: {allowed: 1h}
      """;

    private Shop() {}

    /** Order 3 is late by more than an hour, and order 4 is filtered. */
    static void load(Workbench bench) {
        bench.load("shops", "shop,city,owner\na,Oslo,secret-owner\nb,Bergen,secret-owner\n");
        bench.load("orders", """
        order_id,shop,amount,placed_at
        1,a,5,2026-03-03T10:00Z
        2,b,7,2026-03-04T10:00Z
        3,a,11,2026-03-03T11:00Z
        4,a,-987,2026-03-04T11:00Z
        5,b,13,2026-03-06T10:00Z
        """);
    }

    static void run(Workbench bench) {
        bench.apply(YAML);
        load(bench);
        bench.run();
    }
}
