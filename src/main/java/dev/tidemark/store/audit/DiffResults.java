package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Type;
import dev.tidemark.plan.DiffIdentity;
import dev.tidemark.plan.Join;
import dev.tidemark.plan.Operation;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.result.Layout;
import java.util.List;
import java.util.function.Function;

/**
 * Fills the operator's own template. Each defines two steps of the query for one side: the run's {@code results}, and
 * its {@code contributions}, which list each event once for each row of the result that it has a part in.
 */
record DiffResults(Pipeline pipeline, Layout layout, DiffColumns columns, DiffEvents events, String side)
        implements Operation.Visitor<String> {
    @Override
    public String passThrough() {
        return template("run/rows.sql").render();
    }

    @Override
    public String sort() {
        return passThrough();
    }

    @Override
    public String timeline() {
        return template("run/timeline.sql")
                .with("stored_columns", select(this::stored))
                .render();
    }

    @Override
    public String windowing(Windowing windowing) {
        List<String> groups = compared().keys().stream()
                .filter(key -> key.role() == Role.GROUP)
                .map(key -> columns.keyAlias(key) + (key.type() == Type.JSON ? "::text" : ""))
                .toList();
        String assignment = new WindowSql(windowing)
                .assignment(groups)
                .with("side", side)
                .with("result_table", layout.table(compared().relation()))
                .render();
        return template("run/windows.sql")
                .with("stored_columns", select(this::stored))
                .with("assignment", assignment)
                .with("assigned_columns", select(column -> switch (column.role()) {
                    case WINDOW_START -> "window_start";
                    case WINDOW_END -> "window_end";
                    case GROUP -> columns.keyAlias(column);
                    default -> columns.valueAlias(column);
                }))
                .render();
    }

    @Override
    public String join(Join join) {
        ResultColumn left = compared().keys().get(0);
        ResultColumn right = compared().keys().get(1);
        return template("run/matches.sql")
                .with("input_table", Sql.table(pipeline.from()))
                .with("event_table", events.table())
                .with("stored_columns", select(column -> {
                    if (column.role() != Role.SEQ) {
                        return stored(column);
                    }
                    return column.equals(left) ? "r._seq" : "partner._seq";
                }))
                .with("left_seq", columns.keyAlias(left))
                .with("right_seq", columns.keyAlias(right))
                .with("left_outer_row", outerRow(left))
                .with("right_outer_row", outerRow(right))
                .render();
    }

    /** The row of an event without a partner: its own {@code _seq}, and NULL for everything else. */
    private String outerRow(ResultColumn seq) {
        return select(column -> column.equals(seq) ? columns.keyAlias(seq) : "null");
    }

    private SqlTemplate template(String file) {
        return SqlTemplate.of(getClass(), file)
                .with("side", side)
                .with("result_table", layout.table(compared().relation()))
                .with("key_names", keyNames())
                .with("aliases", columns.aliases());
    }

    /**
     * Rows are paired only if their keys have the same names. Otherwise a window grouped by a NULL city would pair with
     * one from a definition that has no city. It is never NULL, so after a full join it also shows which side is absent.
     */
    private String keyNames() {
        return Sql.literal(compared().keys().stream()
                        .map(ResultColumn::name)
                        .sorted()
                        .collect(joining(","))) + "::text";
    }

    private String select(Function<ResultColumn, String> value) {
        return SqlTemplate.selectList(columns.select(compared(), value));
    }

    private String stored(ResultColumn column) {
        return Layout.value(column);
    }

    private DiffIdentity compared() {
        return pipeline.diffIdentity();
    }
}
