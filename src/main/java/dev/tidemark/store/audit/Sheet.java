package dev.tidemark.store.audit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.UserQuery;
import dev.tidemark.store.result.ResultColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a query, as text.
 *
 * @param count how many there are in all
 */
public record Sheet(List<UserQuery.Heading> headings, List<List<@Nullable String>> rows, long count) {
    public static final long ALL = Long.MAX_VALUE;

    public static Sheet of(Transaction transaction, String query) {
        return of(transaction, query, ALL, row -> {});
    }

    /** Keeps so many rows, and shows every row to a visitor. */
    static Sheet of(Transaction transaction, String query, long limit, Consumer<Row> visitor) {
        List<UserQuery.Heading> headings = new ArrayList<>();
        List<List<@Nullable String>> rows = new ArrayList<>();
        AtomicLong count = new AtomicLong();
        UserQuery.run(transaction, query, new UserQuery.Receiver() {
            @Override
            public void begin(List<UserQuery.Heading> columns) {
                headings.addAll(columns);
            }

            @Override
            public void row(List<@Nullable String> values) {
                visitor.accept(new Row(headings, values));
                if (count.incrementAndGet() <= limit) {
                    rows.add(values);
                }
            }

            @Override
            public void end() {}
        });
        return new Sheet(headings, rows, count.get());
    }

    /** A row whose cells are found by name. */
    public record Row(List<UserQuery.Heading> headings, List<@Nullable String> values) {
        public @Nullable String get(String column) {
            for (int i = 0; i < headings.size(); i++) {
                if (headings.get(i).name().equals(column)) {
                    return values.get(i);
                }
            }
            throw new IllegalArgumentException("no column " + column);
        }

        /** The cell of a column that is never NULL. */
        public String text(String column) {
            return requireNonNull(get(column), column);
        }
    }

    public List<Row> named() {
        return rows.stream().map(values -> new Row(headings, values)).toList();
    }

    public void sendTo(UserQuery.Receiver receiver) {
        receiver.begin(headings);
        rows.forEach(receiver::row);
        receiver.end();
    }

    /** A column for a select list. An array becomes JSON, which every reader can take apart. */
    static String select(String name, String sqlType) {
        return sqlType.endsWith("[]") ? "to_jsonb(" + Sql.name(name) + ") as " + Sql.name(name) : Sql.name(name);
    }

    static String select(List<ResultColumn> columns) {
        return columns.stream()
                .map(column -> select(column.name(), column.sqlType()))
                .collect(joining(", "));
    }
}
