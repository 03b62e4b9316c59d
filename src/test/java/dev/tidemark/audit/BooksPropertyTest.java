package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Takes seeded late rows, amendments, restated rates, voids, rollbacks, closes and prunes. After each, it checks the
 * three views against copies of what {@code windows} showed at the time.
 */
class BooksPropertyTest {
    private static final int SEEDS = Integer.getInteger("tidemark.books.seeds", 2);
    private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");
    private static final List<String> PIPELINES = List.of("fixed", "sliding", "sessions", "rolled");

    private static final String DEFINITION = """
            streams:
              orders:
                id: id
                time: at
                changes: {deleted: gone}
                columns: {id: integer, at: timestamp, shop: integer, amount: decimal, gone: boolean}
            dimensions:
              shops: {key: shop, valid_from: since, columns: {shop: integer, since: timestamp, city: text, rate: decimal}}
            pipelines:
              fixed: {COMMON, window: {type: tumbling, size: 5h}, late: {allowed: forever}}
              sliding: {COMMON, window: {type: sliding, size: 6h, slide: 2h}, late: {allowed: 8h}}
              sessions: {COMMON, dedup: {keep: first}, window: {type: session, gap: 2h}, late: {allowed: forever}}
              rolled: {from: fixed, window: {type: tumbling, size: 10h}, group_by: [city], aggregates: {n: sum(n), total: sum(total)}}
            """.replace(
                    "COMMON",
                    "from: orders, lookups: [{dimension: shops, select: [city, rate]}], group_by: [city],"
                            + " aggregates: {n: count, total: sum(amount * rate)}");

    private record Key(long end, long start, String city) {}

    private record Window(String figures, String status) {}

    /** What readers saw of a pipeline. */
    private record Seen(String runId, long watermark, Map<Key, Window> windows) {}

    private final Set<String> met = new TreeSet<>();

    @Test
    void bookedPlusAdjustmentsEqualsWindowsAndEveryRestatementIsRecorded() {
        for (int seed = 0; seed < SEEDS; seed++) {
            try (Workbench bench = new Workbench()) {
                new Books(bench, new Random(seed)).check();
            } catch (AssertionError failure) {
                throw new AssertionError("with the seed " + seed, failure);
            }
        }
        assertThat(met)
                .contains(
                        "added",
                        "removed",
                        "changed",
                        "new_event",
                        "amended",
                        "cancelled",
                        "dimension",
                        "voided",
                        "merged",
                        "upstream");
    }

    private final class Books {
        private final Workbench bench;
        private final Random random;
        private final Map<String, Seen> seen = new HashMap<>();
        private final Map<String, List<String>> restated = new HashMap<>();
        private final TreeMap<Long, Map<String, Seen>> closes = new TreeMap<>();
        private int hours;
        private int ids;

        Books(Workbench bench, Random random) {
            this.bench = bench;
            this.random = random;
        }

        void check() {
            bench.apply(DEFINITION);
            bench.load("shops", "shop,since,city,rate\n0,2026-01-01,Oslo,1\n1,2026-01-01,Bergen,0.5\n");
            for (int night = 0; night < 7; night++) {
                loadOrders();
                if (night % 3 == 1) {
                    bench.load(
                            "shops",
                            "shop,since,city,rate\n" + random.nextInt(3) + "," + time(random.nextInt(hours))
                                    + (random.nextBoolean() ? ",Oslo," : ",Bodo,") + (2 + night) + "\n");
                } else if (night % 3 == 2) {
                    List<String> loads = bench.rows(
                            "select load_id from tidemark.loads where input = 'orders' and not is_voided order by 1");
                    bench.tidemark("void", loads.get(random.nextInt(loads.size() - 1)))
                            .succeeded();
                }
                bench.run("--threads", "1");
                look();
                if (night == 3) {
                    bench.tidemark("promote", "previous", "--pipeline", PIPELINES.get(random.nextInt(4)))
                            .succeeded();
                    look();
                } else if (night == 5) {
                    bench.tidemark("reopen").succeeded();
                    closes.pollLastEntry();
                    bench.tidemark("prune", "--keep", "0").succeeded();
                } else if (night % 2 == 0) {
                    close();
                }
            }
            look();
        }

        private void loadOrders() {
            StringBuilder csv = new StringBuilder("id,at,shop,amount,gone\n");
            for (int i = 0; i < 16; i++) {
                boolean isOld = ids > 0 && random.nextInt(3) == 0;
                hours += random.nextInt(3);
                csv.append((isOld ? random.nextInt(ids) : ids++) + ","
                        + time(random.nextInt(3) == 0 ? random.nextInt(hours + 1) : hours) + "," + random.nextInt(3)
                        + "," + (random.nextInt(9) - 2) + "," + (isOld && random.nextInt(3) == 0) + "\n");
            }
            bench.load("orders", csv + (ids++ + "," + time(++hours) + ",0,1,false\n"));
        }

        private void close() {
            long through =
                    seen.values().stream().mapToLong(Seen::watermark).min().orElseThrow() - 3600L * random.nextInt(3);
            List<String> command = new ArrayList<>(
                    List.of("close", "--through", Instant.ofEpochSecond(through).toString()));
            command.addAll(PIPELINES);
            bench.tidemark(command.toArray(String[]::new)).succeeded();
            closes.put(through, Map.copyOf(seen));
        }

        private void look() {
            for (String pipeline : PIPELINES) {
                List<String> run = Queries.cells(
                                bench.connection(),
                                "select run_id, extract(epoch from watermark)::bigint from tidemark.runs"
                                        + " where is_current and pipeline = '" + pipeline + "'")
                        .get(0);
                Seen now = new Seen(run.get(0), Long.parseLong(run.get(1)), windows(pipeline, "windows"));
                Seen was = seen.put(pipeline, now);
                checkRestatements(pipeline, was == null ? now : was, now);
                checkBooked(pipeline, now);
                checkAdjustments(pipeline);
            }
        }

        private Map<Key, Window> windows(String pipeline, String view) {
            return Queries.cells(
                            bench.connection(),
                            "select extract(epoch from window_end)::bigint, extract(epoch from window_start)::bigint,"
                                    + " coalesce(city, ''), concat(n, '/', trim_scale(total)), _status from tm_"
                                    + pipeline + "." + view)
                    .stream()
                    .collect(Collectors.toMap(
                            row -> new Key(Long.parseLong(row.get(0)), Long.parseLong(row.get(1)), row.get(2)),
                            row -> new Window(row.get(3), row.get(4))));
        }

        private void checkRestatements(String pipeline, Seen was, Seen now) {
            List<String> expected = restated.computeIfAbsent(pipeline, first -> new ArrayList<>());
            Window none = new Window("/", "");
            Stream.concat(was.windows().keySet().stream(), now.windows().keySet().stream())
                    .distinct()
                    .forEach(key -> {
                        Window old = was.windows().getOrDefault(key, none);
                        Window fresh = now.windows().getOrDefault(key, none);
                        boolean wasOut = old.equals(none)
                                ? key.end() <= was.watermark()
                                : !old.status().equals("pending");
                        boolean isBooked = closes.ceilingKey(key.end()) != null;
                        if ((wasOut || isBooked) && !old.figures().equals(fresh.figures())) {
                            expected.add(String.join(
                                    "|",
                                    was.runId(),
                                    now.runId(),
                                    "" + key.end(),
                                    key.city(),
                                    old.status(),
                                    old.figures(),
                                    fresh.figures()));
                        }
                    });
            assertThat(bench.rows(
                            "select _previous_run_id, _run_id, extract(epoch from window_end)::bigint, city, _previous_status,"
                                    + " concat(old_n, '/', trim_scale(old_total)), concat(new_n, '/', trim_scale(new_total)) from tm_"
                                    + pipeline + ".restatements"))
                    .as(pipeline)
                    .containsExactlyInAnyOrderElementsOf(expected);
            assertThat(bench.rows("select " + compared() + " from tm_" + pipeline
                            + ".restatements where (_previous_run_id, _run_id) = (" + was.runId() + ", " + now.runId()
                            + ") except select * from tm_" + pipeline + ".diff(" + was.runId() + ", " + now.runId()
                            + ")"))
                    .as(pipeline)
                    .isEmpty();
        }

        private void checkBooked(String pipeline, Seen now) {
            TreeMap<Long, Seen> periods = new TreeMap<>(Map.of(Long.MAX_VALUE, now));
            closes.forEach((through, then) -> periods.put(through, then.get(pipeline)));
            Map<Key, Window> expected = new HashMap<>();
            periods.forEach((through, then) -> then.windows().forEach((key, window) -> {
                if (periods.ceilingKey(key.end()).equals(through)) {
                    expected.put(key, window);
                }
            }));
            assertThat(windows(pipeline, "booked")).as(pipeline).isEqualTo(expected);
        }

        private void checkAdjustments(String pipeline) {
            assertThat(bench.rows("""
                    select from (
                        select window_start, window_end, city, n, total from tm_P.booked
                        union all select window_start, window_end, city, new_n, new_total from tm_P.adjustments
                        union all select window_start, window_end, city, -old_n, -old_total from tm_P.adjustments
                        union all select window_start, window_end, city, -n, -total from tm_P.windows) as entries
                    group by window_start, window_end, city having sum(n) <> 0 or sum(total) <> 0""".replace("tm_P", "tm_" + pipeline)))
                    .as(pipeline)
                    .isEmpty();
            List<String> expected = new ArrayList<>();
            closes.forEach((through, then) -> expected.addAll(bench.rows("select * from tm_" + pipeline + ".diff("
                    + then.get(pipeline).runId()
                    + ", 'current') where extract(epoch from window_end) between "
                    + (Objects.requireNonNullElse(closes.lowerKey(through), 0L) + 1)
                    + " and " + through)));
            assertThat(bench.rows("select " + compared() + " from tm_" + pipeline + ".adjustments"))
                    .as(pipeline)
                    .containsExactlyInAnyOrderElementsOf(expected);
            met.addAll(bench.rows("select distinct unnest(_causes || _change) from tm_" + pipeline + ".adjustments"));
        }

        private String compared() {
            return "window_start, window_end, city, _change, old_n, new_n, old_total, new_total, _causes";
        }

        private String time(int hour) {
            return START.plusSeconds(3600L * hour).toString();
        }
    }
}
