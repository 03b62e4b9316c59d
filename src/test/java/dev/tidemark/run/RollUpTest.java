package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.RunReport;
import dev.tidemark.testing.Workbench;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** A month that is rolled up from days, over nights of random late orders, amendments, voids and restatements. */
class RollUpTest {
    private static final String YAML = """
            streams:
              orders:
                id: id
                time: at
                changes: {deleted: gone}
                columns: {id: text, shop: integer, amount: decimal, paid: boolean, gone: boolean, at: timestamp}
            dimensions:
              shops: {key: [shop], valid_from: since, columns: {shop: integer, city: text, zone: text, since: timestamp}}
            pipelines:
              clean:
                from: orders
                finish: FINISH
                where: amount <> 0
              direct: &orders
                from: orders
                finish: FINISH
                where: amount <> 0
                lookups: [{dimension: shops, select: [city, zone]}]
                window: {type: calendar, unit: month, zone: {column: zone}}
                group_by: [city, zone]
                aggregates: {orders: count, revenue: sum(amount) filter (where paid), top: max(amount)}
                metrics: &metrics {mean: revenue / orders}
                late: {allowed: forever}
              daily:
                <<: *orders
                from: clean
                window: {type: calendar, unit: day, zone: {column: zone}}
              monthly:
                from: daily
                finish: FINISH
                window: {type: calendar, unit: month, zone: {column: zone}}
                group_by: [city, zone]
                aggregates: {orders: sum(orders), revenue: sum(revenue), top: max(top)}
                metrics: *metrics
            """;
    private static final String MONTHS =
            "select window_start, window_end, city, zone, orders::bigint, trim_scale(revenue), trim_scale(top), round(mean, 8), _status from tm_%s.windows where %s order by 1, 2, 3, 4";
    private static final Instant START = Instant.parse("2026-02-20T00:00:00Z");
    private static final List<String> ZONES =
            List.of("Europe/Berlin", "Africa/Lagos", "Asia/Kathmandu", "America/New_York");
    private static final int NIGHTS = 6;

    @RegisterExtension
    final Workbench bench = new Workbench();

    private Random random;
    private int hour;

    @ParameterizedTest
    @CsvSource({"1, true", "2, false", "3, false"})
    void itEqualsTheMonthComputedDirectlyAndItsDiffAddsUpAtEveryLevel(long seed, boolean finish) {
        random = new Random(seed);
        assertThat(bench.apply(YAML.replace("FINISH", String.valueOf(finish))).err())
                .isEmpty();
        IntStream.range(0, 5).forEach(shop -> restate(shop, START.minus(Duration.ofDays(90))));
        Set<String> causes = new HashSet<>();
        for (int night = 0; night < NIGHTS; night++) {
            load(night);
            new Runner(bench.database(), new RunResources(2, 8, 8), Progress.SILENT)
                    .run(RunRequest.of(List.of()), new Runner.Listener() {
                        @Override
                        public void completed(RunReport report) {}

                        @Override
                        public void failed(String pipeline, TidemarkException failure) {
                            throw failure;
                        }
                    });
            // A pending month lacks its pending days.
            assertThat(bench.rows(MONTHS.formatted("monthly", "_status <> 'pending'")))
                    .isNotEmpty()
                    .isEqualTo(bench.rows(MONTHS.formatted("direct", "_status <> 'pending'")));
            if (night > 0) {
                causes.addAll(checkDiff());
            }
        }
        assertThat(causes).contains("new_event", "amended", "dimension");
        assertThat(bench.value("select max(resumed_index) from tidemark.runs where pipeline = 'monthly'"))
                .isNotEqualTo("0");
        bench.tidemark("verify", "current", "--pipeline", "monthly").succeeded();
        bench.tidemark("rerun", "current", "--pipeline", "monthly").succeeded();
    }

    private void load(int night) {
        StringBuilder csv = new StringBuilder("id,shop,amount,paid,gone,at\n");
        for (int i = 0; i < 60; i++) {
            hour += random.nextInt(12);
            int id = random.nextInt(4) == 0 ? random.nextInt(60 * night + i + 1) : 60 * night + i;
            Instant at = START.plus(Duration.ofHours(hour - random.nextInt(random.nextInt(5) == 0 ? 700 : 6)));
            csv.append("o%d,%d,%s,%b,%b,%s%n"
                    .formatted(
                            id,
                            random.nextInt(5),
                            BigDecimal.valueOf(random.nextInt(40) - 5, random.nextInt(3)),
                            random.nextInt(5) > 0,
                            random.nextInt(12) == 0,
                            at));
        }
        bench.load("orders", csv.toString());
        if (night % 2 == 1) {
            restate(random.nextInt(5), START.plus(Duration.ofHours(hour - 400 - random.nextInt(300))));
        }
        if (night == 4) {
            bench.tidemark(
                            "void",
                            bench.value(
                                    "select load_id from tidemark.loads where input = 'orders' order by 1 desc offset 1 limit 1"))
                    .succeeded();
        }
    }

    private void restate(int shop, Instant since) {
        bench.load(
                "shops",
                "shop,city,zone,since\n%d,c%d,%s,%s\n"
                        .formatted(shop, random.nextInt(3), ZONES.get(random.nextInt(ZONES.size())), since));
    }

    /** Checks that the days add up to each month, and the orders to each day. Returns the causes of all the levels. */
    private Set<String> checkDiff() {
        JsonNode diff = bench.tidemark("diff", "previous", "current", "--pipeline", "monthly", "--events", "--json")
                .exited(1)
                .json();
        JsonNode days = diff.get("events");
        JsonNode orders = diff.get("upstream").get(0).get("events");
        JsonNode sources = diff.get("upstream").get(1).get("events");
        for (String value : List.of("orders", "revenue")) {
            assertThat(changes(days, value, day -> day))
                    .isEqualTo(changes(diff.get("differences"), value, month -> month));
            assertThat(changes(orders, value, order -> order))
                    .isNotEmpty()
                    .isEqualTo(changes(days, value, day -> day.get("_upstream_key")));
        }
        assertThat(sources.valueStream().map(source -> source.get("_seq").asLong()))
                .containsAll(orders.valueStream()
                        .filter(order -> order.get("_cause").asString().equals("upstream"))
                        .map(order ->
                                order.get("_upstream_key").get("_source_seq").asLong())
                        .toList());
        return Stream.of(orders, sources)
                .flatMap(JsonNode::valueStream)
                .map(event -> event.get("_cause").asString())
                .collect(Collectors.toSet());
    }

    /** The change in a value, added up by window, where that is not zero. */
    private static Map<List<Object>, BigDecimal> changes(JsonNode rows, String value, UnaryOperator<JsonNode> window) {
        Map<List<Object>, BigDecimal> sums = new HashMap<>();
        for (JsonNode row : rows) {
            JsonNode key = window.apply(row);
            BigDecimal change = row.get("new_" + value)
                    .decimalValue(BigDecimal.ZERO)
                    .subtract(row.get("old_" + value).decimalValue(BigDecimal.ZERO));
            sums.merge(
                    List.of(OffsetDateTime.parse(key.get("window_start").asString()), key.get("city"), key.get("zone")),
                    change,
                    BigDecimal::add);
        }
        sums.values().removeIf(sum -> sum.signum() == 0);
        sums.replaceAll((key, sum) -> sum.stripTrailingZeros());
        return sums;
    }
}
