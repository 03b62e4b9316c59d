package dev.tidemark.audit;

import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A seeded history of loads, restatements, voids and changed definitions, over one pipeline of every kind. */
final class History {
    static final List<String> WINDOWED = List.of("tumbling", "sliding", "sessions", "days", "backfilled", "picky");
    static final List<String> ROW_BY_ROW = List.of("plain", "sorted", "paired", "spans");

    private static final Instant START = Instant.parse("2026-03-28T22:40:00Z");
    private static final String DEFINITION = """
            streams:
              sales:
                id: id
                time: at
                arrival: got
                columns: {id: text, at: timestamp, got: timestamp, shop: integer, kind: text, amount: decimal}
              refunds:
                time: at
                arrival: got
                columns: {at: timestamp, got: timestamp, shop: integer}
            dimensions:
              shops:
                key: [shop]
                valid_from: since
                columns: {shop: integer, since: timestamp, city: text, rate: integer}
            pipelines:
              tumbling: {COMMON, WINDOWED, window: {type: tumbling, size: SIZEm, offset: -1m}, late: {allowed: ALLOWED}}
              sliding: {COMMON, WINDOWED, window: {type: sliding, size: SIZEm, slide: 2m}, late: {allowed: ALLOWED}}
              sessions: {COMMON, WINDOWED, window: {type: session, gap: SIZEm}, late: {allowed: ALLOWED}}
              days: {COMMON, WINDOWED, window: {type: calendar, unit: day, zone: Europe/Oslo}, late: {allowed: ALLOWED}}
              backfilled: {COMMON, WINDOWED, window: {type: sliding, size: SIZEm, slide: 3m},
                           late: {allowed: ALLOWED, after: backfill}}
              picky: {from: sales, watermark: {delay: DELAY}, dedup: {within: 5m}, derive: {gross: amount * rate},
                      lookups: [{dimension: shops, select: [city, rate], missing: reject}], where: rate > LEAST,
                      window: {type: tumbling, size: SIZEm}, late: {allowed: ALLOWED},
                      aggregates: {n: count, priced: count(gross), total: sum(gross)}}
              plain: {COMMON, where: rate > LEAST}
              sorted: {COMMON, sort: true}
              paired: {COMMON, join: {stream: refunds, match: [shop], between: [0s, SIZEm], type: full,
                                      select: {refunded: at}}, late: {allowed: ALLOWED}}
              spans: {from: shops}
            """.replace(
                    "COMMON",
                    "from: sales, watermark: {delay: DELAY}, lookups: [{dimension: shops, select: [city, rate]}]")
            .replace(
                    "WINDOWED",
                    "group_by: [GROUPS], aggregates: {n: count, priced: count(amount), total: sum(SUMMED)MORE}");

    private static final Map<String, List<String>> CHOICES = new TreeMap<>(
            Map.of(
                    "DELAY", List.of("1m", "0s", "6m"),
                    "ALLOWED", List.of("2m", "0s", "forever"),
                    "SIZE", List.of("5", "3", "7"),
                    "GROUPS", List.of("city", "city, kind", "kind"),
                    "SUMMED", List.of("amount", "rate"),
                    "LEAST", List.of("1", "2"),
                    "MORE",
                            List.of(
                                    "",
                                    ", kinds: count_distinct(kind), latest: last(rate), amounts: list(amount), mean: avg_exact(amount)")));

    enum Change {
        EVENTS,
        RESTATEMENT,
        VOID,
        DEFINITION
    }

    private final Workbench bench;
    private final Random random;
    private final Map<String, String> settings = new TreeMap<>();
    private int ids;
    private int clock;

    History(Workbench bench, long seed) {
        this.bench = bench;
        random = new Random(seed);
        CHOICES.forEach((name, values) -> settings.put(name, values.get(0)));
        apply();
        bench.load(
                "shops",
                "shop,since,city,rate\n0,2026-01-01T00:00:00Z,Oslo,2\n1,2026-01-01T00:00:00Z,Bergen,3\n2,2026-01-01T00:00:00Z,,1\n");
        make(Change.EVENTS);
        make(Change.EVENTS);
    }

    void make(Change change) {
        switch (change) {
            case EVENTS -> loadEvents();
            case RESTATEMENT ->
                bench.load(
                        "shops",
                        "shop,since,city,rate\n" + random.nextInt(4) + "," + time(random.nextInt(clock)) + ","
                                + pick(List.of("Oslo", "Bergen", "Bodo", "")) + "," + (1 + random.nextInt(3)) + "\n");
            case VOID ->
                bench.tidemark(
                                "void",
                                pick(bench.rows("select load_id from tidemark.loads where not is_voided order by 1")))
                        .succeeded();
            case DEFINITION -> {
                String name = pick(List.copyOf(CHOICES.keySet()));
                settings.put(
                        name,
                        pick(CHOICES.get(name).stream()
                                .filter(value -> !value.equals(settings.get(name)))
                                .toList()));
                apply();
            }
        }
    }

    /** Times are on a half-minute grid, so that many fall on a bound. A third of the loads arrive in the past. */
    private void loadEvents() {
        int now = clock > 0 && random.nextInt(3) == 0 ? random.nextInt(clock) : clock;
        StringBuilder sales = new StringBuilder("id,at,got,shop,kind,amount\n");
        StringBuilder refunds = new StringBuilder("at,got,shop\n");
        if (ids > 0) {
            // It arrives before every other row, and so takes the place of the one with its id.
            sales.append("e" + random.nextInt(ids) + "," + time(0) + "," + time(-ids) + ",1,a,4\n");
        }
        for (int i = 0; i < 14; i++) {
            now += random.nextInt(4);
            String times = time(now - (random.nextInt(3) == 0 ? random.nextInt(24) : 0)) + "," + time(now);
            int id = ids > 0 && random.nextInt(5) == 0 ? random.nextInt(ids) : ids++;
            sales.append("e" + id + "," + times + "," + random.nextInt(4) + "," + pick(List.of("a", "b", "")) + ","
                    + pick(List.of("1.5", "-2", "0", "10.25", "")) + "\n");
            if (i % 3 == 0) {
                refunds.append(times + "," + random.nextInt(4) + "\n");
            }
        }
        clock = Math.max(clock, now);
        bench.load("sales", sales.toString());
        bench.load("refunds", refunds.toString());
    }

    private void apply() {
        String yaml = DEFINITION;
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            yaml = yaml.replace(setting.getKey(), setting.getValue());
        }
        bench.apply(yaml);
    }

    String groups() {
        return settings.get("GROUPS");
    }

    private static String time(int ticks) {
        return START.plusSeconds(30L * ticks).toString();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
