package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.audit.Diff;
import dev.tidemark.audit.VersionChange;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.definition.Words;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.LoadDifference;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A diff for people. A value reads {@code old -> new}, with {@code -} for a side that is not there. */
record DiffSummary(Diff diff) {
    private static final int LOADS_NAMED = 10;

    List<String> lines() {
        List<String> lines = new ArrayList<>(List.of(headline()));
        diff.settings().forEach(setting -> lines.add("  definition  " + setting));
        cuts().forEach(cut -> lines.add("  cut         " + cut));
        if (!diff.isEqual()) {
            lines.add("  causes      "
                    + (diff.causes().isEmpty()
                            ? "none: no event accounts for it. 'tidemark verify' finds edited results."
                            : diff.causes().entrySet().stream()
                                    .map(cause -> cause.getKey() + " in " + Words.count(cause.getValue(), noun()))
                                    .collect(joining(", "))));
            lines.add("");
            lines.addAll(differences());
            QueryResult events = diff.events();
            if (events != null) {
                lines.add("");
                lines.addAll(events(events));
            }
        }
        return lines;
    }

    private String noun() {
        return diff.after().relations().contains(Relation.WINDOWS) ? "window" : "row";
    }

    private String headline() {
        Run before = diff.before().run();
        Run after = diff.after().run();
        String runs = "Runs " + before.id() + " and " + after.id() + " of " + after.pipeline();
        if (diff.isEqual()) {
            return runs + " have equal " + noun() + "s"
                    + (Objects.equals(before.fingerprint(), after.fingerprint())
                            ? ", and the same fingerprint."
                            : ". Their fingerprints, which cover more, differ.");
        }
        return runs + " differ in " + Words.count(diff.rows().count(), noun()) + ": "
                + diff.changes().entrySet().stream()
                        .map(change -> Words.number(change.getValue()) + " " + change.getKey())
                        .collect(joining(", ", "", "."));
    }

    private List<String> cuts() {
        Run before = diff.before().run();
        Run after = diff.after().run();
        List<String> lines = new ArrayList<>();
        diff.inputs()
                .forEach(input -> lines.add(input.input() + ": " + Words.number(input.oldRows()) + " -> "
                        + Words.count(input.newRows(), "row")));
        for (LoadDifference batch : diff.batches().stream().limit(LOADS_NAMED).toList()) {
            String what =
                    batch.file() == null ? "inserted" : "load " + batch.loadId() + ", " + Words.printable(batch.file());
            lines.add((batch.voided()
                            ? "voided in run " + (batch.inNew() ? before : after).id()
                            : "only in run " + (batch.inNew() ? after : before).id())
                    + ": " + Words.count(batch.rows(), "row") + " of " + batch.input() + " (" + what + ")");
        }
        if (diff.batches().size() > LOADS_NAMED) {
            lines.add("and " + Words.count(diff.batches().size() - LOADS_NAMED, "more load") + "; --json lists them");
        }
        if (before.cut().until() != after.cut().until()) {
            lines.add("until: " + until(before) + " -> " + until(after));
        }
        if (before.finish() != after.finish()) {
            lines.add("finish: " + before.finish() + " -> " + after.finish());
        }
        return lines;
    }

    private static String until(Run run) {
        return run.cut().until() == Micros.FOREVER
                ? "(not set)"
                : Micros.toInstant(run.cut().until()).toString();
    }

    /** All windows of a size end alike, so their ends are shown only where they tell windows apart. */
    private List<String> keys() {
        boolean needsEnd = !diff.settings().isEmpty()
                || diff.after()
                        .pipeline()
                        .windowing()
                        .filter(windowing -> windowing.shape() instanceof WindowShape.Session)
                        .isPresent();
        return diff.keys().stream()
                .filter(key -> needsEnd || !key.equals("window_end"))
                .toList();
    }

    List<String> differences() {
        return table(diff.rows(), List.of(), List.of("causes"), row -> List.of(String.join(", ", Diff.causesOf(row))));
    }

    List<String> events(QueryResult events) {
        return table(events, List.of("event"), List.of("cause"), row -> List.of(cause(row)));
    }

    private List<String> table(
            QueryResult sheet, List<String> event, List<String> last, Function<QueryResult.Row, List<String>> cells) {
        List<String> headings = Stream.of(
                        keys(),
                        event,
                        diff.values().stream().map(DiffValue::name).toList(),
                        last)
                .flatMap(List::stream)
                .toList();
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (QueryResult.Row row : sheet.named()) {
            List<@Nullable String> line = new ArrayList<>();
            keys().forEach(key -> line.add(QueryResults.shown(row.get(key))));
            if (!event.isEmpty()) {
                line.add(Objects.requireNonNullElse(row.get("_event_id"), "_seq " + row.get("_seq")));
            }
            diff.values().forEach(value -> line.add(value(row, value)));
            line.addAll(cells.apply(row));
            rows.add(line);
        }
        return QueryResults.table(headings, rows, sheet.count());
    }

    private static String value(QueryResult.Row row, DiffValue value) {
        String was = row.text("_change").equals("added") ? "-" : QueryResults.shown(row.get(value.oldColumn()));
        String now = row.text("_change").equals("removed") ? "-" : QueryResults.shown(row.get(value.newColumn()));
        return was.equals(now) ? was : was + " -> " + now;
    }

    private static String cause(QueryResult.Row event) {
        String cause = event.text("_cause");
        String was = event.get("_old_outcome");
        String now = event.get("_new_outcome");
        if (event.get("_lookup") != null) {
            String recorded = event.get("_recorded_at");
            return cause + ": " + event.get("_lookup") + " " + restatement(event)
                    + (recorded == null ? "" : ", recorded " + recorded.replaceFirst("\\.\\d+", ""));
        }
        return was == null || now == null || was.equals(now) ? cause : cause + ": " + was + " -> " + now;
    }

    private static String restatement(QueryResult.Row event) {
        String change = VersionChange.describe(event, "->");
        return event.get("_old_version") == null || event.get("_new_version") == null ? change : "(" + change + ")";
    }
}
