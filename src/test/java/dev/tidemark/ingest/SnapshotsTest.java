package dev.tidemark.ingest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotsTest {
    private static final String YAML = """
            dimensions:
              d:
                key: k
                valid_from: day
                deleted: gone
                file: {snapshot: true}
                columns: {k: integer, v: text, day: date, gone: boolean}
            pipelines:
              spans: {from: d}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    private Reply load(String csv, String... flags) {
        return bench.tidemark(Stream.concat(Stream.of("load", "d", bench.file("d.csv", csv)), Stream.of(flags))
                .toArray(String[]::new));
    }

    /** What holds on each of the first nine days of May, as day, key and value. */
    private List<String> days() {
        bench.run();
        return bench.rows("""
                select n, k, v from tm_spans.timeline, generate_series(1, 9) as n
                where tstzrange(_valid_from, _valid_to) @> make_timestamptz(2024, 5, n, 0, 0, 0, 'UTC') order by 1, 2""");
    }

    /** Whatever the order of loads, voids and replacements, each day shows the latest snapshot that is not voided. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void eachSnapshotHoldsUntilTheNext(long seed) {
        bench.apply(YAML);
        Random random = new Random(seed);
        Map<String, Map<Integer, List<String>>> loads = new LinkedHashMap<>();
        for (int step = 0; step < 14; step++) {
            String undone = loads.isEmpty() || random.nextInt(3) > 0
                    ? null
                    : List.copyOf(loads.keySet()).get(random.nextInt(loads.size()));
            loads.remove(undone);
            List<Integer> free = IntStream.rangeClosed(1, 9)
                    .boxed()
                    .filter(day -> loads.values().stream().noneMatch(load -> load.containsKey(day)))
                    .toList();
            if (undone != null && random.nextBoolean()) {
                bench.tidemark("void", undone).succeeded();
            } else if (!free.isEmpty()) {
                Map<Integer, List<String>> file = new TreeMap<>();
                random.ints(1 + random.nextInt(2), 0, free.size()).forEach(at -> file.put(free.get(at), rows(random)));
                String csv = file.entrySet().stream()
                        .flatMap(day -> day.getValue().stream()
                                .map(row -> row.replace('|', ',') + ",2024-05-0" + day.getKey() + "\n"))
                        .collect(joining("", "k,v,day\n", ""));
                Reply reply = undone == null ? load(csv, "--json") : load(csv, "--json", "--replace", undone);
                loads.put(reply.succeeded().json().get(0).get("load_id").asString(), file);
            }

            TreeMap<Integer, List<String>> snapshots = new TreeMap<>(Map.of(0, List.of()));
            loads.values().forEach(snapshots::putAll);
            assertThat(days())
                    .as("step %d", step)
                    .isEqualTo(IntStream.rangeClosed(1, 9)
                            .boxed()
                            .flatMap(day -> snapshots.floorEntry(day).getValue().stream()
                                    .map(row -> day + "|" + row))
                            .toList());
        }
        bench.tidemark("rerun", "7").succeeded();
    }

    private static List<String> rows(Random random) {
        int always = random.nextInt(4);
        return IntStream.range(0, 4)
                .filter(key -> key == always || random.nextInt(4) > 0)
                .mapToObj(key -> key + "|" + List.of("a", "a", "b", "").get(random.nextInt(4)))
                .toList();
    }

    @Test
    void theFlagGivesTheTimeAndUnchangedKeysStoreNothing() {
        bench.apply(YAML.replace("snapshot: true", ""));
        String both = "k,v\n1,a\n2,b\n";

        load(both, "--snapshot", "2024-05-01").succeeded();
        assertThat(load(both, "--snapshot", "2024-05-01").succeeded().out()).contains("Skipped");
        assertThat(load(both, "--snapshot", "2024-05-02").succeeded().out()).contains("0 new or changed, 0 ended");
        assertThat(load("k,v\n", "--snapshot", "2024-05-03").succeeded().err())
                .contains("ends most keys of d at 2024-05-03");
        load(both, "--snapshot", "2024-05-09").succeeded();

        assertThat(days()).containsExactly("1|1|a", "1|2|b", "2|1|a", "2|2|b", "9|1|a", "9|2|b");
        assertThat(bench.value("select count(*) from tidemark_in.d")).isEqualTo("6");
    }

    @Test
    void aSecondSnapshotOfOneTimeReplacesTheFirstUntilItIsVoided() {
        bench.apply(YAML);
        load("k,v,day\n1,a,2024-05-08\n1,a,2024-05-09\n").succeeded();

        assertThat(load("k,v,day\n1,b,2024-05-08\n").succeeded().err()).contains("same time in load 1");
        assertThat(days()).containsExactly("8|1|b", "9|1|a");

        bench.tidemark("void", "2").succeeded();
        assertThat(days()).containsExactly("8|1|a", "9|1|a");
    }

    @Test
    void whatWouldEndKeysByMistakeIsRefused() {
        bench.apply(YAML);

        load("k,v,day\n1,a,2024-05-01\nx,b,2024-05-01\n", "--quarantine").failed(2, "d.csv:3", "their keys would end");
        load("k,v,day\n1,a,2024-05-01\n1,b,2024-05-01\n").failed(2, "different rows for '1, 2024-05-01'");
        load("k,v\n1,a\n", bench.file("part.csv", "k,v\n2,a\n"), "--snapshot", "2024-05-01")
                .failed(2, "parts of one");
        load("k,v\n1,a\n", "--snapshot", "2024-05-01 09:00").failed(2, "--snapshot takes a date");
        bench.tryApply(YAML.replace("deleted: gone", "")).failed(2, "'deleted'");

        assertThat(bench.rows("select * from tidemark.loads")).isEmpty();
    }

    @Test
    void aDimensionWithoutAKeyOrWithAnArrivalTakesSnapshotsToo() {
        bench.apply(YAML.replace("key: k", "arrival: seen").replace("gone: boolean", "gone: boolean, seen: timestamp"));

        load("k,v,day\n1,a,2024-05-07\n1,a,2024-05-09\n").succeeded();
        load("k,v,day,seen\n2,b,2024-05-07,2020-01-01\n").succeeded();

        assertThat(days()).containsExactly("7|2|b", "8|2|b", "9|1|a");
    }
}
