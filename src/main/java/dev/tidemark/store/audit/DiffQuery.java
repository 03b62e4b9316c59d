package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Type;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.audit.DiffColumns.Output;
import dev.tidemark.store.audit.DiffColumns.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The query of a diff function, as a string for PostgreSQL's {@code format()}. Start with {@code compare.sql} to read
 * it, or with {@code docs/diff-example.sql} to see it filled in.
 *
 * <p>Whatever depends only on the pipeline's columns is filled in here, at {@code apply}. What depends on the two runs
 * is left for the call, and is listed in {@link #FILLED_AT_CALL}.
 */
record DiffQuery(DiffColumns columns) {
    /**
     * The placeholders that {@code tidemark_store.diff_query} fills, in the order of its arguments to {@code format()}.
     * It works out the first itself. The others are {@link DiffPlan}'s SQL for the definition of that run.
     */
    private static final List<String> FILLED_AT_CALL = List.of(
            "runs", // constants: each run's segments and voided rows, and which parts of the definitions are the same
            "old_digests", // run/blocks.sql and run/digests.sql
            "new_digests",
            "old_rows", // run/events.sql, then the operator's own template, such as run/windows.sql
            "new_rows",
            "blame", // run/blame.sql, for the new run
            "old_versions", // run/versions.sql
            "new_versions");

    String diff() {
        return formatString("diff.sql", values(columns.ofDiff), DiffScope.EVERYTHING);
    }

    String events() {
        return formatString("diff_events.sql", values(columns.ofEvents), DiffScope.EVERYTHING);
    }

    /** The query of {@link WindowChanges}, whose last column is a row of {@code diff}. */
    String windowChanges(String rowType) {
        String outputs = columns.windowEnd().orElseThrow().alias() + ", old_status, row(" + values(columns.ofDiff)
                + ")::" + rowType;
        return formatString("diff.sql", outputs, DiffScope.GIVEN);
    }

    private static String values(List<Output> outputs) {
        return outputs.stream().map(Output::value).collect(joining(",\n       "));
    }

    private String formatString(String ending, String outputs, DiffScope scope) {
        String text = String.join(
                "\n\n",
                SqlTemplate.read(getClass(), "compare.sql"),
                SqlTemplate.read(getClass(), "causes.sql"),
                SqlTemplate.read(getClass(), ending));
        SqlTemplate query = new SqlTemplate(escapePercent(text));
        filledAtApply(outputs, scope).forEach((name, sql) -> query.with(name, escapePercent(sql)));
        for (int i = 0; i < FILLED_AT_CALL.size(); i++) {
            query.with(FILLED_AT_CALL.get(i), "%" + (i + 1) + "$s");
        }
        return query.render();
    }

    private static String escapePercent(String sql) {
        return sql.replace("%", "%%");
    }

    private Map<String, String> filledAtApply(String outputs, DiffScope scope) {
        Map<String, String> sql = new HashMap<>();
        sql.put("paired_columns", pairedColumns());
        sql.put("same_row", "o.key_names = n.key_names\n       and " + allKeys(this::sameKey, "\n       and "));
        sql.put(
                "same_group",
                allKeys(
                        key -> key.comparable("o.") + " is not distinct from " + key.comparable("n."),
                        "\n            and "));
        sql.put("a_value_differs", anyValue(DiffQuery::differs));
        sql.put("a_value_exceeds_tolerance", anyValue(DiffQuery::exceedsTolerance));
        sql.put("window_end", windowEnd("c"));
        sql.put("either_window_end", "coalesce(" + windowEnd("o") + ", " + windowEnd("n") + ")");
        sql.put("old_lookup_versions", eachLookup("o.version%s", ", ", ""));
        sql.put("new_lookup_versions", eachLookup("n.version%s", ", ", ""));
        sql.put("old_block_versions", eachLookup("o.versions%s", ", ", "0"));
        sql.put("new_block_versions", eachLookup("n.versions%s", ", ", "0"));
        sql.put(
                "a_version_differs",
                eachLookup("o.versions%1$s[slot] is distinct from n.versions%1$s[slot]", " or ", "false"));
        sql.put(
                "may_differ",
                columns.windowEnd()
                        .map(end -> end.sql("(c.%1$s <= (select max(%1$s) from differences)) is not false"))
                        .orElse("true"));
        sql.put("lookup_names", columns.lookups.stream().map(Sql::literal).collect(joining(", ")));
        sql.put("furthest_upstream", furthestUpstream());
        sql.put("output_columns", outputs);
        sql.put("scope", scope.constants());
        sql.put("keys", allKeys(DiffQuery::order, ", "));
        return sql;
    }

    private String windowEnd(String table) {
        return columns.windowEnd().map(key -> table + "." + key.alias()).orElse("null::timestamptz");
    }

    /** The columns of a full join of old and new rows: the key once, the kind of change, and each value twice. */
    private String pairedColumns() {
        List<String> paired = new ArrayList<>();
        paired.add("coalesce(o.key_names, n.key_names) as key_names");
        paired.add("case when o.key_names is null then 'added' when n.key_names is null then 'removed'"
                + " else 'changed' end as change");
        columns.keys.forEach(key -> paired.add(key.sql("coalesce(o.%1$s, n.%1$s) as %1$s")));
        columns.values.forEach(value -> paired.add(value.sql("o.%1$s as old_%1$s, n.%1$s as new_%1$s")));
        return SqlTemplate.selectList(paired);
    }

    /** Two NULLs must be equal. IS NOT DISTINCT FROM would say so, but PostgreSQL cannot hash a join on it. */
    private String sameKey(Slot key) {
        return columns.isWindowBound(key)
                ? key.sql("coalesce(o.%1$s, 'infinity') = coalesce(n.%1$s, 'infinity')")
                : "array[" + key.comparable("o.") + "] = array[" + key.comparable("n.") + "]";
    }

    private static String order(Slot key) {
        return key.alias() + (key.type() == Type.JSON ? ", " + key.comparable("") : "");
    }

    private static String differs(Slot value) {
        return value.comparable("o.") + " is distinct from " + value.comparable("n.");
    }

    private static String exceedsTolerance(Slot value) {
        return value.type().isNumber() && !value.array()
                ? differs(value) + value.sql(" and (abs(o.%1$s::numeric - n.%1$s) <= runs.tolerance) is not true")
                : differs(value);
    }

    private String allKeys(Function<Slot, String> sql, String separator) {
        return columns.keys.stream().map(sql).collect(joining(separator));
    }

    private String anyValue(Function<Slot, String> condition) {
        return columns.values.isEmpty()
                ? "false"
                : columns.values.stream().map(condition).collect(joining("\n       or "));
    }

    /** Fills a format with the number of each lookup. */
    private String eachLookup(String format, String separator, String ifNone) {
        return columns.lookups.isEmpty()
                ? ifNone
                : IntStream.rangeClosed(1, columns.lookups.size())
                        .mapToObj(format::formatted)
                        .collect(joining(separator));
    }

    /** A chain of lookups that feed each other is at most as long as the list of lookups. */
    private String furthestUpstream() {
        int steps = Math.max(0, columns.lookups.size() - 1);
        return "upstream[".repeat(steps) + "suspect" + "]".repeat(steps);
    }
}
