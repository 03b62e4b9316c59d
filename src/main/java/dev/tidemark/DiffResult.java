package dev.tidemark;

import dev.tidemark.audit.Diff;
import dev.tidemark.model.QueryResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How two runs of a pipeline differ, and why. */
public final class DiffResult {
    private final Diff diff;

    DiffResult(Diff diff) {
        this.diff = diff;
    }

    public boolean isEqual() {
        return diff.isEqual();
    }

    /** How many windows or rows differ. */
    public long count() {
        return diff.rows().count();
    }

    /** How many of them were {@code added}, {@code removed} and {@code changed}. */
    public Map<String, Long> changes() {
        return Collections.unmodifiableMap(diff.changes());
    }

    /** For each cause, how many of them it has a part in. */
    public Map<String, Long> causes() {
        return Collections.unmodifiableMap(diff.causes());
    }

    /** A line for each way in which the runs' definitions differ. */
    public List<String> definitionChanges() {
        return List.copyOf(diff.settings());
    }

    /** The first rows of the SQL function {@code diff}, each as text by column. A NULL is a null value. */
    public List<Map<String, @Nullable String>> rows() {
        return byColumn(diff.rows());
    }

    /** The same for {@code diff_events}; none unless {@link DiffOptions#withEvents} asked for them. */
    public List<Map<String, @Nullable String>> events() {
        return diff.events() == null ? List.of() : byColumn(diff.events());
    }

    /**
     * Where the events are the rows of another pipeline: the events behind those, by the name of each pipeline down the
     * chain, the nearest first. It is empty unless events were asked for.
     */
    public Map<String, List<Map<String, @Nullable String>>> upstreamEvents() {
        Map<String, List<Map<String, @Nullable String>>> levels = new LinkedHashMap<>();
        diff.upstream().forEach(level -> levels.put(level.pipeline(), byColumn(level.rows())));
        return levels;
    }

    /** How many events there are in all; 0 unless they were asked for. */
    public long eventCount() {
        return diff.events() == null ? 0 : diff.events().count();
    }

    private static List<Map<String, @Nullable String>> byColumn(QueryResult result) {
        List<Map<String, @Nullable String>> rows = new ArrayList<>();
        for (List<@Nullable String> values : result.rows()) {
            Map<String, @Nullable String> row = new LinkedHashMap<>();
            for (int i = 0; i < values.size(); i++) {
                row.put(result.headings().get(i).name(), values.get(i));
            }
            rows.add(row);
        }
        return rows;
    }

    @Override
    public String toString() {
        return isEqual() ? "no difference" : "differences " + changes() + ", causes " + causes();
    }
}
