package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Type;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * SQL for the key of a row that one pipeline gives to another, as a JSON object. A JSON column is in it as its text, by
 * which groups are told apart.
 */
final class RowKeys {
    /** A function takes at most 100 arguments. */
    private static final int PAIRS_PER_CALL = 50;

    private RowKeys() {}

    static String json(List<ResultColumn> key, Function<ResultColumn, String> value) {
        StringJoiner parts = new StringJoiner(" || ", "(", ")").setEmptyValue("'{}'::jsonb");
        for (int from = 0; from < key.size(); from += PAIRS_PER_CALL) {
            parts.add(key.stream()
                    .skip(from)
                    .limit(PAIRS_PER_CALL)
                    .map(column -> Sql.literal(column.name()) + ", " + value.apply(column)
                            + (column.type() == Type.JSON ? "::text" : ""))
                    .collect(joining(", ", "jsonb_build_object(", ")")));
        }
        return parts.toString();
    }

    /** The same over the columns of a table or subquery that has this alias. */
    static String json(List<ResultColumn> key, String alias) {
        return json(key, column -> alias + "." + Sql.name(column.name()));
    }

    /** A select list that takes such an object apart again. */
    static String columns(List<ResultColumn> key, String json) {
        return key.stream()
                .map(column -> "(" + json + " ->> " + Sql.literal(column.name()) + ")::" + column.sqlType() + " as "
                        + Sql.name(column.name()))
                .collect(joining(", "));
    }
}
