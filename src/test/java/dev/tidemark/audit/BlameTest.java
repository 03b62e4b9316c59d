package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which lookup diff blames, where several feed one another and rules stop some events. */
class BlameTest {
    private static final String YAML = """
            streams:
              orders: {id: id, time: at, columns: {id: text, at: timestamp, shop: integer, buyer: integer}}
            dimensions:
              shops: {key: [shop], columns: {shop: integer, status: integer, region: integer}}
              buyers: {key: [buyer], deleted: gone, columns: {buyer: integer, tier: integer, age: integer, gone: boolean}}
              regions: {key: [region], deleted: gone, columns: {region: integer, open: integer, rate: integer, gone: boolean}}
            pipelines:
              rows: &rows
                from: orders
                lookups:
                  - {dimension: shops, select: [status, region]}
                  - {dimension: buyers, select: [tier, age], missing: reject}
                  - {dimension: regions, select: [open, rate], missing: reject}
                derive: {trading: status * open}
                where: trading > 0
                require: {adult: age > 0}
              sums: {<<: *rows, window: {type: tumbling, size: 1d}, group_by: [tier], aggregates: {total: sum(rate)}, late: {allowed: 1d}}
            """;
    private static final Map<String, String> HEADERS =
            Map.of("shops", "shop,status,region", "buyers", "buyer,tier,age,gone", "regions", "region,open,rate,gone");
    private static final List<String> DIMENSIONS = List.of("shops", "buyers", "regions");
    private static final int KEYS = 4;

    @RegisterExtension
    final Workbench bench = new Workbench();

    private void restate(String dimension, String... rows) {
        bench.tidemark(
                        "load",
                        dimension,
                        "--again",
                        bench.file("rows.csv", HEADERS.get(dimension) + "\n" + String.join("\n", rows)))
                .succeeded();
    }

    /** One order for each shop and buyer, all of them counted. */
    @BeforeEach
    void open() {
        bench.apply(YAML);
        for (String dimension : DIMENSIONS) {
            restate(
                    dimension,
                    IntStream.range(0, KEYS)
                            .mapToObj(key -> key + ",1," + (dimension.equals("shops") ? key : "1,"))
                            .toArray(String[]::new));
        }
        bench.rows(
                "insert into tidemark_in.orders select s || '-' || b, '2026-01-01Z', s, b from generate_series(0, 3) as s, generate_series(0, 3) as b");
        bench.run();
    }

    @Test
    void theLookupThatStoppedAnEventIsNamedWithBothItsVersions() {
        restate("shops", "0,0,0");
        restate("buyers", "0,2,1,", "1,1,1,true");
        bench.run();

        assertThat(bench.rows(
                        "select _event_id, _new_outcome, _lookup, _old_version -> 'status', _new_version -> 'status'"
                                + " from tm_sums.diff_events(2, 4) where _event_id in ('0-0', '0-1') order by 1"))
                .containsExactly("0-0|filtered|shops|1|0", "0-1|missing|buyers||");
        assertThat(bench.tidemark("diff", "2", "4", "--events").out()).contains("dimension: shops (status 1 -> 0)");
        assertThat(bench.tidemark("explain", "sums", "--event", "0-0")
                        .succeeded()
                        .out())
                .contains("filtered", "shops: shop=0, status=0", "regions: ");
        assertThat(bench.tidemark("explain", "sums", "--event", "0-1")
                        .succeeded()
                        .out())
                .contains("buyers: no match")
                .doesNotContain("regions");
    }

    @Test
    void aFilteredEventWhoseLookupFoundNothingSaysSo() {
        bench.rows("insert into tidemark_in.orders values ('stray', '2026-01-01Z', 9, 0)");
        bench.apply(YAML.replace("select: [open, rate], missing: reject", "select: [open, rate]"));
        bench.run("sums");
        restate("shops", "9,1,0");
        bench.run("sums");

        assertThat(bench.tidemark("diff", "3", "4", "--events").out()).contains("dimension: shops no match -> _seq");
    }

    @Test
    void everyBlamedDimensionIsOneThatChangedForThatEvent() {
        Random random = new Random(Long.getLong("trials.seed", 1));
        Set<String> seen = new TreeSet<>();
        for (int night = 1; night <= 40; night++) {
            Set<String> changed = new TreeSet<>();
            for (int i = 0; i < 3; i++) {
                String dimension = DIMENSIONS.get(random.nextInt(3));
                int key = random.nextInt(KEYS);
                String gone = dimension.equals("shops") ? "" : "," + (random.nextInt(5) == 0);
                restate(dimension, key + "," + random.nextInt(3) + "," + random.nextInt(KEYS) + gone);
                changed.add(dimension + " " + key);
            }
            bench.run();
            for (String pipeline : List.of("rows", "sums")) {
                int run = 2 * night + (pipeline.equals("rows") ? 1 : 2);
                for (List<String> event : Queries.cells(
                        bench.connection(),
                        "select _cause, _lookup, coalesce(_old_version, _new_version) ->> rtrim(_lookup, 's'),"
                                + " _old_outcome, _new_outcome, _old_version - '{_seq,_arrived_at}'::text[] is distinct from _new_version - '{_seq,_arrived_at}'::text[]"
                                + " from tm_" + pipeline + ".diff_events(" + (run - 2) + ", " + run + ")")) {
                    assertThat(event).as("run %d", run).startsWith("dimension").endsWith("t");
                    assertThat(changed).as("run %d, %s", run, event).contains(event.get(1) + " " + event.get(2));
                    seen.addAll(List.of(event.get(1), event.get(3), event.get(4)));
                }
                assertThat(bench.rows("select from tm_" + pipeline + ".diff(" + (run - 2) + ", " + run
                                + ") where _causes <> '{dimension}'"))
                        .isEmpty();
            }
        }
        assertThat(seen).containsAll(DIMENSIONS).contains("accepted", "filtered", "missing", "invalid");
    }
}
