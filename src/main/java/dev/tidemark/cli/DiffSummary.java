package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.audit.Diff;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.definition.Words;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.text.DiffText;
import dev.tidemark.text.UpstreamText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A diff for people. A value reads {@code old -> new}, with {@code -} for a side that is not there. */
final class DiffSummary {
    private final Diff diff;
    private final DiffText text;

    DiffSummary(Diff diff) {
        this.diff = diff;
        text = new DiffText(diff, "->");
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>(List.of(text.headline()));
        diff.settings().forEach(setting -> lines.add("  definition  " + setting));
        text.cutChanges().forEach(cut -> lines.add("  cut         " + cut.subject() + ": " + cut.change()));
        if (!diff.isEqual()) {
            lines.add("  causes      " + causes());
            lines.add("");
            lines.addAll(differences());
            QueryResult events = diff.events();
            if (events != null) {
                lines.add("");
                lines.addAll(events(events));
                for (ChainLevel level : diff.upstream().stream()
                        .filter(level -> level.rows().count() > 0)
                        .toList()) {
                    lines.addAll(List.of("", UpstreamText.heading(level) + ":"));
                    lines.addAll(QueryResults.table(table(
                            level.rows(),
                            level.keys().stream()
                                    .filter(key -> !key.equals("window_end"))
                                    .toList(),
                            withShares(
                                    level.values(),
                                    diff.after().version().definition().pipeline(level.pipeline())),
                            List.of("event"),
                            List.of("cause"),
                            row -> List.of(cause(row)))));
                }
                text.endOfTrail().ifPresent(why -> lines.addAll(List.of("", why)));
            } else if (diff.causes().containsKey("upstream")) {
                lines.addAll(List.of("", "--events follows these down the chain, to the source events."));
            }
        }
        return lines;
    }

    String causes() {
        return diff.causes().isEmpty()
                ? "none: no event accounts for it. 'tidemark verify' finds edited results."
                : diff.causes().entrySet().stream()
                        .map(cause -> cause.getKey() + " in " + Words.count(cause.getValue(), text.noun()))
                        .collect(joining(", "));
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
        return QueryResults.table(differenceTable());
    }

    QueryResult differenceTable() {
        return table(
                diff.rows(),
                keys(),
                diff.values(),
                List.of(),
                List.of("causes"),
                row -> List.of(String.join(", ", Diff.causesOf(row))));
    }

    List<String> events(QueryResult events) {
        return QueryResults.table(table(
                events,
                keys(),
                withShares(diff.values(), diff.after().pipeline()),
                List.of("event"),
                List.of("cause"),
                row -> List.of(cause(row))));
    }

    /** An event has no share in a metric, so the tables of events leave those out. */
    private static List<DiffValue> withShares(List<DiffValue> values, Pipeline pipeline) {
        return values.stream()
                .filter(value -> pipeline.metrics().stream()
                        .noneMatch(metric -> metric.column().name().equals(value.name())))
                .toList();
    }

    private static QueryResult table(
            QueryResult result,
            List<String> keys,
            List<DiffValue> values,
            List<String> event,
            List<String> last,
            Function<QueryResult.Row, List<String>> cells) {
        List<String> headings = Stream.of(
                        keys, event, values.stream().map(DiffValue::name).toList(), last)
                .flatMap(List::stream)
                .toList();
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (QueryResult.Row row : result.named()) {
            List<@Nullable String> line = new ArrayList<>();
            keys.forEach(key -> line.add(QueryResults.shown(row.get(key))));
            if (!event.isEmpty()) {
                line.add(Words.printable(DiffText.eventName(row)));
            }
            values.forEach(value -> line.add(value(row, value)));
            line.addAll(cells.apply(row));
            rows.add(line);
        }
        return QueryResults.ofText(headings, rows, result.count());
    }

    private static String value(QueryResult.Row row, DiffValue value) {
        String was = row.text("_change").equals("added") ? "-" : QueryResults.shown(row.get(value.oldColumn()));
        String now = row.text("_change").equals("removed") ? "-" : QueryResults.shown(row.get(value.newColumn()));
        return was.equals(now) ? was : was + " -> " + now;
    }

    private String cause(QueryResult.Row event) {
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

    private String restatement(QueryResult.Row event) {
        String change = text.versionChange(event);
        return event.get("_old_version") == null || event.get("_new_version") == null ? change : "(" + change + ")";
    }
}
