package dev.tidemark.store.rehearsal;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.PipelineTest;
import dev.tidemark.definition.Type;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.ResultViews;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** Puts a test's rows into a throwaway database, compares its results with what is expected, and empties it again. */
public record TestTables(Transaction transaction) {
    private static final int ROWS_SHOWN = 20;

    private static final String UNGUARD =
            "select format('drop trigger %I on %s', tgname, tgrelid::regclass) from pg_trigger where tgfoid = 'tidemark_store.refuse_change'::regproc";

    /** All but what {@code apply} stores. */
    private static final String EMPTY = """
      select format('delete from %s', oid::regclass) from pg_class
      where relkind = 'r' and (relnamespace::regnamespace::text in ('tidemark_in', 'tidemark_out') or relnamespace = 'tidemark_store'::regnamespace
        and relname not in ('flyway_schema_history', 'definitions', 'inputs', 'input_columns', 'input_expressions', 'pipelines', 'pipeline_versions', 'expressions', 'diff_plans'))""";

    /** The rows that only one side has. */
    public record Mismatch(QueryResult missing, QueryResult surplus) {
        public boolean isEmpty() {
            return missing.count() + surplus.count() == 0;
        }
    }

    /** Lets the inputs be emptied. */
    public void unguard() {
        Throwaway.executeEach(transaction, UNGUARD);
    }

    public void empty() {
        transaction.execute(
                "update tidemark_store.pipelines set current_run_id = null; alter sequence tidemark_in._seq restart");
        Throwaway.executeEach(transaction, EMPTY);
    }

    /** Stores rows as a producer would. A time without an offset is in the input's zone. */
    public void insert(Input input, PipelineTest.Inline given) {
        if (given.rows().isEmpty()) {
            return;
        }
        transaction.execute("set local timezone = " + Sql.zoneSetting(input.zone()));
        transaction.execute("insert into " + Sql.table(input)
                + given.columns().stream().map(Sql::name).collect(joining(", ", " (", ") values "))
                + given.rows().stream()
                        .map(row -> given.columns().stream()
                                .map(row::get)
                                .map(cell -> cell == null ? "default" : Sql.literal(cell))
                                .collect(joining(", ", "(", ")")))
                        .collect(joining(", ")));
    }

    /** Compares a view with some rows, in any order, on the given columns. Values are compared by their type, not as text. */
    public Mismatch compare(
            PipelineTest.Expected expected, List<ResultColumn> columns, List<Map<String, String>> rows) {
        String view = expected.view().equals(PipelineTest.CHECKS)
                ? "tidemark.checks where pipeline = " + Sql.literal(expected.pipeline())
                : ResultViews.schema(expected.pipeline()) + "." + expected.view();
        String found = columns.stream()
                .map(column -> Sql.name(column.name()))
                .collect(joining(", ", "select ", " from " + view));
        String wanted = columns.stream()
                .map(TestTables::cell)
                .collect(joining(
                        ", ",
                        "select ",
                        " from jsonb_array_elements("
                                + Sql.literal(JsonMapper.shared().writeValueAsString(rows)) + ") as _row"));
        return new Mismatch(only(wanted, found, columns), only(found, wanted, columns));
    }

    private static String cell(ResultColumn column) {
        String text = "(_row ->> " + Sql.literal(column.name()) + ")";
        String value = column.array()
                ? "case when " + text + " is not null then array(select jsonb_array_elements"
                        + (column.type() == Type.JSON ? "" : "_text") + "(" + text + "::jsonb)) end"
                : text;
        return value + "::" + column.sqlType() + " as " + Sql.name(column.name());
    }

    private QueryResult only(String these, String others, List<ResultColumn> columns) {
        return TextQuery.fetch(
                transaction,
                "select " + TextQuery.select(columns) + " from (" + these + " except all " + others
                        + ") as _only order by _only",
                ROWS_SHOWN,
                row -> {});
    }
}
