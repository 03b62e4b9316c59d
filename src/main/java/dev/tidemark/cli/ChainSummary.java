package dev.tidemark.cli;

import dev.tidemark.json.Json;
import dev.tidemark.json.RowJson;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.Onward;
import dev.tidemark.model.QueryResult;
import dev.tidemark.text.DiffText;
import dev.tidemark.text.UpstreamText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of {@code explain} that follow a window or an event through a chain of pipelines. */
final class ChainSummary {
    private ChainSummary() {}

    static List<String> lines(ChainLevel level) {
        List<String> keys =
                level.keys().stream().filter(key -> !key.equals("window_end")).toList();
        List<String> cells = Stream.concat(
                        Stream.of("_event_time"), level.values().stream().map(DiffValue::name))
                .toList();
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (QueryResult.Row row : level.rows().named()) {
            List<@Nullable String> line = new ArrayList<>();
            keys.forEach(key -> line.add(row.get(key)));
            line.add(DiffText.eventName(row));
            cells.forEach(cell -> line.add(row.get(cell)));
            rows.add(line);
        }
        List<String> lines = new ArrayList<>(List.of("", UpstreamText.heading(level) + ", with what each gives:"));
        lines.addAll(QueryResults.table(
                Stream.of(keys, List.of("event"), cells).flatMap(List::stream).toList(),
                rows,
                level.rows().count()));
        return lines;
    }

    static Object json(ChainLevel level) {
        return Json.object(
                "pipeline",
                level.pipeline(),
                "run_id",
                level.runs().get(0).id(),
                "event_count",
                level.rows().count(),
                "events",
                RowJson.of(level.rows()));
    }

    static List<String> lines(Onward onward) {
        String where = onward.run().pipeline() + " (run " + onward.run().id() + ")";
        if (onward.rows().count() == 0) {
            return List.of("It has not reached " + where + ": it is pending before that, or was left out.");
        }
        List<String> lines = new ArrayList<>(List.of("It reached " + where + " in these rows:"));
        lines.addAll(QueryResults.table(onward.rows()));
        QueryResult windows = onward.windows();
        if (windows != null && windows.count() > 0) {
            lines.addAll(List.of("", "There it counts in:"));
            lines.addAll(QueryResults.table(windows));
        }
        return lines;
    }

    static Object json(Onward onward) {
        QueryResult windows = onward.windows();
        return Json.object(
                "pipeline",
                onward.run().pipeline(),
                "run_id",
                onward.run().id(),
                "rows",
                RowJson.of(onward.rows()),
                "windows",
                windows == null ? null : RowJson.of(windows));
    }
}
