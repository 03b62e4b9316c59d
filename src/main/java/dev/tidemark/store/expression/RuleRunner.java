package dev.tidemark.store.expression;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.Values;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Transaction;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Has PostgreSQL evaluate some rules, for many rows in one query. One row can make that query fail. The rows are then
 * probed one by one first, which is slower, and this goes on until several calls in a row have met no failure.
 */
final class RuleRunner {
    private static final String JOIN_AS_WRITTEN = "set local join_collapse_limit = 1; set local enable_memoize = off";
    private static final int CLEAN_CALLS_TO_STOP_PROBING = 4;

    /** Reads a column of a row. */
    interface Cells<R> {
        @Nullable
        Object get(R row, Column column);
    }

    /**
     * What the query gave.
     *
     * @param bytes the size of all the answers, even if they were too large to keep
     * @param rows the answers of the rows that did not fail, in order
     * @param failures why each failing row fails, by its position from 0
     */
    record Answers(long bytes, List<byte[]> rows, Map<Integer, String> failures) {
        /** Gives each of the rows that were asked about its {@link RuleQueries#answers answer}, or else its failure. */
        <R> void match(List<R> asked, BiConsumer<R, RowReader> answered, BiConsumer<R, String> failed) {
            Iterator<byte[]> answers = rows.iterator();
            for (int i = 0; i < asked.size(); i++) {
                String failure = failures.get(i);
                if (failure == null) {
                    answered.accept(asked.get(i), RowReader.atField(answers.next(), 0));
                } else {
                    failed.accept(asked.get(i), failure);
                }
            }
        }
    }

    /** Does some work in a transaction, or a part of one, whose settings and failure end with it. */
    private final Function<Function<Transaction, Answers>, Answers> isolated;

    private final RuleQueries sql;
    private final AtomicInteger probesLeft = new AtomicInteger();

    RuleRunner(Database database, Rules rules, List<Column> scope) {
        this(database::call, new RuleQueries(rules, scope, database.call(ClockGuard::new)));
    }

    RuleRunner(Function<Function<Transaction, Answers>, Answers> isolated, RuleQueries sql) {
        this.isolated = isolated;
        this.sql = sql;
    }

    <R> Answers evaluate(List<R> rows, Cells<R> cells, long maxBytes) {
        if (rows.isEmpty()) {
            return new Answers(0, List.of(), Map.of());
        }
        if (probesLeft.get() <= 0) {
            try {
                return isolated.apply(transaction -> {
                    send(transaction, rows, cells);
                    return answers(transaction, rows.size(), Map.of(), maxBytes);
                });
            } catch (TidemarkException failure) {
                if (!Failures.state(failure).matches(RuleQueries.ROW_ERRORS)) {
                    throw failure;
                }
            }
        }
        return isolated.apply(transaction -> {
            send(transaction, rows, cells);
            Map<Integer, String> failures = probe(transaction, rows.size());
            probesLeft.updateAndGet(left -> failures.isEmpty() ? left - 1 : CLEAN_CALLS_TO_STOP_PROBING);
            return answers(transaction, rows.size(), failures, maxBytes);
        });
    }

    private <R> void send(Transaction transaction, List<R> rows, Cells<R> cells) {
        transaction.execute(ExpressionSettings.SETTINGS + "; " + JOIN_AS_WRITTEN
                + "; set local tidemark.failed = '{}'; set local tidemark.rows = " + rows.size());
        for (int i = 0; i < sql.inputs.size(); i++) {
            transaction
                    .sql()
                    .execute(
                            "select set_config(?, ?, true) is null",
                            "tidemark.column_" + i,
                            array(rows, cells, sql.inputs.get(i)));
        }
    }

    /** Returns why each failing row fails, by its position from 0. */
    private Map<Integer, String> probe(Transaction transaction, int rows) {
        transaction.execute(sql.probe);
        Map<Integer, String> failures = new HashMap<>();
        Set<String> states = new HashSet<>();
        transaction.copyOut(RuleQueries.FAILURES).forEach(failure -> {
            RowReader fields = RowReader.atField(failure, 0);
            int position = (int) fields.readLong() - 1;
            String state = (String) fields.readPresent(Type.TEXT);
            states.add(state);
            failures.put(
                    position,
                    state.equals(ClockGuard.READS_CLOCK)
                            ? "a text such as 'now' is cast to a time, which no rerun could repeat"
                            : (String) fields.readPresent(Type.TEXT));
        });
        if (failures.size() == rows && states.stream().anyMatch(state -> state.startsWith("54"))) {
            // A limit that the query exceeds with no rows at all is no row's fault, and fails the run.
            transaction.execute(sql.answers);
        }
        return failures;
    }

    private Answers answers(Transaction transaction, int rows, Map<Integer, String> failures, long maxBytes) {
        List<byte[]> answers = new ArrayList<>(rows);
        AtomicLong bytes = new AtomicLong();
        if (failures.size() < rows) {
            transaction.copyOut(sql.answers).forEach(answer -> {
                if (bytes.addAndGet(answer.length) <= maxBytes) {
                    answers.add(answer);
                }
            });
        }
        return new Answers(bytes.get(), answers, failures);
    }

    private static <R> String array(List<R> rows, Cells<R> cells, Column column) {
        StringJoiner array = new StringJoiner(",", "{", "}");
        for (R row : rows) {
            Object value = cells.get(row, column);
            if (value == null) {
                array.add("NULL");
            } else if (value instanceof BigDecimal decimal) {
                array.add(decimal.toPlainString());
            } else {
                array.add('"'
                        + Values.text(column.type(), value)
                                .replace("\\", "\\\\")
                                .replace("\"", "\\\"")
                        + '"');
            }
        }
        return array.toString();
    }
}
