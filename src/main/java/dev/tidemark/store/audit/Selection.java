package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Type;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.BinaryRows;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Rows to write out, such as a run's relation, an input or a diff.
 *
 * @param name what the rows are called
 * @param from the FROM of a query in which the columns have their names, and perhaps its WHERE
 * @param order the columns that put the rows in order
 */
public record Selection(String name, List<ResultColumn> columns, String from, List<ResultColumn> order) {
    /** The most digits that a decimal column has before its point, and after it. */
    public record Digits(int whole, int scale) {}

    /** Streams the rows as text, and returns their number. */
    public long send(Transaction transaction, RowReceiver receiver) {
        return TextQuery.run(transaction, ordered(TextQuery.select(columns)), receiver);
    }

    public QueryResult page(Transaction transaction, Paging paging) {
        return TextQuery.fetch(transaction, ordered(TextQuery.select(columns)) + Sql.limit(paging));
    }

    /** Streams the rows in binary, in which every integer has eight bytes. */
    public BinaryRows copy(Transaction transaction) {
        return transaction.copyOut(ordered(columns.stream()
                .map(column -> Sql.name(column.name()) + "::" + column.sqlType())
                .collect(joining(", "))));
    }

    /** The digits of each decimal column, by its name. */
    public Map<String, Digits> digits(Transaction transaction) {
        List<ResultColumn> decimals =
                columns.stream().filter(column -> column.type() == Type.DECIMAL).toList();
        Map<String, Digits> digits = new HashMap<>();
        if (!decimals.isEmpty()) {
            String measures = decimals.stream()
                    .map(column -> "coalesce(length(trunc(max(" + ofEach("abs", column)
                            + "))::text), 1) || ' ' || coalesce(max(" + ofEach("scale", column) + "), 0) as "
                            + Sql.name(column.name()))
                    .collect(joining(", "));
            QueryResult.Row row = TextQuery.fetch(transaction, "select " + measures + from)
                    .named()
                    .get(0);
            for (ResultColumn column : decimals) {
                String[] both = row.text(column.name()).split(" ", -1);
                digits.put(column.name(), new Digits(Integer.parseInt(both[0]), Integer.parseInt(both[1])));
            }
        }
        return digits;
    }

    /** A function of a value, or its highest result for the elements of a list. */
    private static String ofEach(String function, ResultColumn column) {
        String name = Sql.name(column.name());
        return column.array()
                ? "(select max(" + function + "(_n)) from unnest(" + name + ") as _n)"
                : function + "(" + name + ")";
    }

    private String ordered(String select) {
        return "select " + select + from + " order by " + RunView.names(order);
    }
}
