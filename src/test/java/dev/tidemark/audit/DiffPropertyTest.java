package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Workbench;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Checks the diff functions against the stored results, after random changes of every kind. */
class DiffPropertyTest {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();
    private static final List<String> ADDITIVE = List.of("n", "priced", "total");
    private static final List<String> AGGREGATES =
            List.of("n", "priced", "total", "kinds", "latest", "amounts", "mean");
    private static final int SEEDS = Integer.getInteger("tidemark.diff.seeds", 2);

    /** What each kind of change can cause. Any of them can move the watermark, a session or the first of a key. */
    private static final Map<History.Change, Set<String>> POSSIBLE = Map.of(
            History.Change.EVENTS, Set.of("new_event", "lateness", "duplicate", "merged"),
            History.Change.RESTATEMENT, Set.of("dimension", "lateness", "merged"),
            History.Change.VOID, Set.of("voided", "dimension", "lateness", "duplicate", "merged"),
            History.Change.DEFINITION, Set.of("definition", "lateness", "duplicate", "merged"));

    private record Snapshot(Map<String, String> runs, String groups) {}

    private final Set<String> seen = new TreeSet<>();

    @Test
    void theListedEventsAddUpToEveryDifference() {
        for (int seed = 0; seed < SEEDS; seed++) {
            try (Workbench bench = new Workbench()) {
                check(bench, seed);
            } catch (AssertionError failure) {
                throw new AssertionError("with the seed " + seed, failure);
            }
        }
        assertThat(seen)
                .containsExactly("definition", "dimension", "duplicate", "lateness", "merged", "new_event", "voided");
    }

    private void check(Workbench bench, int seed) {
        History history = new History(bench, seed);
        List<History.Change> changes = new ArrayList<>(List.of(History.Change.values()));
        changes.addAll(List.of(History.Change.EVENTS, History.Change.RESTATEMENT, History.Change.DEFINITION));
        Collections.shuffle(changes, new Random(seed));
        List<Snapshot> snapshots = new ArrayList<>(List.of(run(bench, history)));
        for (History.Change change : changes) {
            history.make(change);
            Snapshot next = run(bench, history);
            assertThat(compare(bench, snapshots.get(snapshots.size() - 1), next))
                    .as("after %s", change)
                    .isSubsetOf(POSSIBLE.get(change));
            snapshots.add(next);
        }
        compare(bench, snapshots.get(snapshots.size() - 1), snapshots.get(0));
        compare(bench, snapshots.get(1), snapshots.get(5));
        assertThat(compare(bench, snapshots.get(2), snapshots.get(2))).isEmpty();
    }

    private static Snapshot run(Workbench bench, History history) {
        bench.run("--threads", "1");
        Map<String, String> runs = new HashMap<>();
        Queries.cells(bench.connection(), "select pipeline, run_id from tidemark.runs where is_current")
                .forEach(row -> runs.put(row.get(0), row.get(1)));
        return new Snapshot(runs, history.groups());
    }

    /** Gives the causes that the events have. */
    private Set<String> compare(Workbench bench, Snapshot a, Snapshot b) {
        Set<String> causes = new TreeSet<>();
        for (String pipeline : Stream.concat(History.WINDOWED.stream(), History.ROW_BY_ROW.stream())
                .toList()) {
            String call = "(" + a.runs().get(pipeline) + ", " + b.runs().get(pipeline) + ")";
            List<JsonNode> differences = rows(bench, "tm_" + pipeline + ".diff" + call);
            List<JsonNode> events = rows(bench, "tm_" + pipeline + ".diff_events" + call);
            events.forEach(event -> causes.add(event.get("_cause").asString()));
            assertThat(differences)
                    .as(pipeline + call)
                    .noneMatch(row -> row.get("_causes").isEmpty());
            if (History.WINDOWED.contains(pipeline)) {
                boolean regrouped = !a.groups().equals(b.groups()) && !pipeline.equals("picky");
                checkWindows(windows(bench, pipeline, a), windows(bench, pipeline, b), regrouped, differences);
                checkSums(pipeline + call, differences, events);
            } else {
                checkRows(bench, pipeline, a, b, differences);
            }
        }
        seen.addAll(causes);
        return causes;
    }

    private static void checkWindows(
            Map<String, String> before, Map<String, String> after, boolean regrouped, List<JsonNode> differences) {
        List<String> expected = new ArrayList<>();
        String none = values(JSON.createObjectNode(), "");
        before.forEach((key, was) -> {
            String now = regrouped ? null : after.get(key);
            if (!was.equals(now)) {
                expected.add(key + (now == null ? "removed" + was + none : "changed" + was + now));
            }
        });
        after.forEach((key, now) -> {
            if (regrouped || !before.containsKey(key)) {
                expected.add(key + "added" + none + now);
            }
        });
        assertThat(differences.stream()
                        .map(row ->
                                key(row) + row.get("_change").asString() + values(row, "old_") + values(row, "new_")))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private static void checkSums(String call, List<JsonNode> differences, List<JsonNode> events) {
        Map<String, List<JsonNode>> listed = differences.stream().collect(Collectors.groupingBy(DiffPropertyTest::key));
        Map<String, List<JsonNode>> behind = events.stream().collect(Collectors.groupingBy(DiffPropertyTest::key));
        assertThat(behind.keySet()).as(call).isEqualTo(listed.keySet());
        listed.forEach((key, rows) -> {
            for (String aggregate : ADDITIVE) {
                assertThat(change(behind.get(key), aggregate))
                        .as("%s of %s in %s, from %s", aggregate, key, call, behind.get(key))
                        .isEqualByComparingTo(change(rows, aggregate));
            }
            assertThat(rows.stream()
                            .flatMap(row -> row.get("_causes").valueStream())
                            .collect(Collectors.toSet()))
                    .isEqualTo(behind.get(key).stream()
                            .map(event -> event.get("_cause"))
                            .collect(Collectors.toSet()));
        });
    }

    /** As many rows leave and come as EXCEPT finds. */
    private static void checkRows(
            Workbench bench, String pipeline, Snapshot a, Snapshot b, List<JsonNode> differences) {
        String select = switch (pipeline) {
            case "spans" ->
                "select shop, city, rate, _valid_from, _valid_to from tm_spans.timeline_by_run where _run_id = ";
            case "paired" ->
                "select m._seq, t._seq, city, rate from tm_paired.matches_by_run as m"
                        + " left join tm_paired.trace_by_run as t on (t._run_id, t._arrival_index) = (m._run_id, _right_index) where m._run_id = ";
            default ->
                "select _seq, city, rate from tm_" + pipeline
                        + ".enriched_by_run where _outcome = 'accepted' and _run_id = ";
        };
        String before = select + a.runs().get(pipeline);
        String after = select + b.runs().get(pipeline);
        assertThat(differences.stream()
                        .filter(row -> !row.get("_change").asString().equals("added")))
                .as(pipeline)
                .hasSameSizeAs(bench.rows(before + " except all " + after));
        assertThat(differences.stream()
                        .filter(row -> !row.get("_change").asString().equals("removed")))
                .as(pipeline)
                .hasSameSizeAs(bench.rows(after + " except all " + before));
    }

    private static BigDecimal change(List<JsonNode> rows, String aggregate) {
        return rows.stream()
                .map(row -> number(row.get("new_" + aggregate)).subtract(number(row.get("old_" + aggregate))))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private static BigDecimal number(JsonNode value) {
        return value.isNull() ? BigDecimal.ZERO : value.decimalValue();
    }

    private static Map<String, String> windows(Workbench bench, String pipeline, Snapshot snapshot) {
        return rows(
                        bench,
                        "(select * from tm_" + pipeline + ".windows_by_run where _run_id = "
                                + snapshot.runs().get(pipeline) + ")")
                .stream()
                .collect(Collectors.toMap(DiffPropertyTest::key, row -> values(row, "")));
    }

    private static String key(JsonNode row) {
        return Stream.of("window_start", "window_end", "city", "kind")
                .map(name -> text(row.path(name)))
                .toList()
                .toString();
    }

    private static String values(JsonNode row, String prefix) {
        return AGGREGATES.stream()
                .map(name -> text(row.path(prefix + name)))
                .toList()
                .toString();
    }

    private static String text(JsonNode value) {
        if (value.isNumber()) {
            return value.decimalValue().stripTrailingZeros().toPlainString();
        }
        return value.isMissingNode() ? "null" : value.toString();
    }

    private static List<JsonNode> rows(Workbench bench, String from) {
        return bench.rows("select to_jsonb(found) from " + from + " as found").stream()
                .map(JSON::readTree)
                .toList();
    }
}
