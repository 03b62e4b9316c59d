package dev.tidemark.store.expression;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Type;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates one of an input's computed columns for the rows of a load or a capture, so that a row on which it fails can
 * be named and set aside. For producers' own statements, {@link ComputeTrigger} does the same.
 */
public final class ComputedColumn {
    private static final String SAVEPOINT = "computing";

    private final Transaction transaction;
    private final Input input;
    private final Column column;

    /** Whether PostgreSQL also says what the clock showed, because it is a time in a zone whose clocks change. */
    private final boolean isClocked;

    private final RuleRunner runner;

    public ComputedColumn(Transaction transaction, Input input, Rules.Derived computed) {
        this.transaction = transaction;
        this.input = input;
        column = computed.column();
        isClocked = column.type() == Type.TIMESTAMP && !input.zone().getRules().isFixedOffset();
        List<Rules.Derived> derived = new ArrayList<>(List.of(new Rules.Derived(column, stored(computed))));
        if (isClocked) {
            derived.add(new Rules.Derived(
                    new Column(-1, "_clock", Type.TIMESTAMP), call("wall_clock", computed.expression())));
        }
        runner = new RuleRunner(
                this::inSavepoint,
                new RuleQueries(new Rules(derived, null, List.of()), input.columns(), new ClockGuard(transaction)));
    }

    /**
     * A query for some rows, with one column computed again wherever it has a value. It also gives the transaction the
     * settings that the expression needs.
     *
     * @param rows a query for the input's declared columns and {@code _seq}
     */
    public static String again(Transaction transaction, Input input, Rules.Derived computed, String rows) {
        transaction.execute(ExpressionSettings.SETTINGS + "; set local timezone = " + Sql.zoneSetting(input.zone()));
        String value = new ClockGuard(transaction).guarded(stored(computed));
        Function<Column, String> stored = column -> "r." + Sql.name(column.name());
        return "select _seq, "
                + input.columns().stream()
                        .map(column -> RuleQueries.named(
                                column.equals(computed.column())
                                        ? "case when " + stored.apply(column) + " is not null then (" + value + ")::"
                                                + column.type().sql() + " end"
                                        : stored.apply(column),
                                column))
                        .collect(joining(", "))
                + " from (select _seq, "
                + input.columns().stream()
                        .map(column -> RuleQueries.named(Sql.name(column.name()), column))
                        .collect(joining(", "))
                + " from (" + rows + ") as _row offset 0) as r";
    }

    /** The expression whose value is stored. A time without a zone is in the input's. */
    static Expression stored(Rules.Derived computed) {
        return computed.column().type() == Type.TIMESTAMP
                ? call("instant", computed.expression())
                : computed.expression();
    }

    private static Expression call(String function, Expression argument) {
        return new Expression(
                "tidemark_store." + function + "(" + argument.sql() + ")", Type.TIMESTAMP, argument.columns());
    }

    private RuleRunner.Answers inSavepoint(Function<Transaction, RuleRunner.Answers> work) {
        transaction.execute("savepoint " + SAVEPOINT + "; set local timezone = " + Sql.zoneSetting(input.zone()));
        try {
            return work.apply(transaction);
        } finally {
            transaction.execute("rollback to " + SAVEPOINT + "; release " + SAVEPOINT);
        }
    }

    public Column column() {
        return column;
    }

    /**
     * Fills in the column for rows whose other columns have their values.
     *
     * @param values gives a row's values by column position
     * @param failed hears of each row that gets no value, and why
     * @param localTimes hears of each local time that was computed, as microseconds since 1970-01-01 00:00
     */
    public <R> void fill(
            List<R> rows,
            Function<R, @Nullable Object[]> values,
            BiConsumer<R, String> failed,
            LongConsumer localTimes) {
        runner.evaluate(rows, (row, read) -> values.apply(row)[read.position()], Long.MAX_VALUE)
                .match(
                        rows,
                        (row, answer) -> {
                            try {
                                values.apply(row)[column.position()] = answer.read(column.type());
                            } catch (ArithmeticException notFinite) {
                                failed.accept(row, "the result is not a finite number");
                                return;
                            }
                            if (isClocked
                                    && answer.read(Type.TIMESTAMP) instanceof Long local
                                    && Micros.isFinite(local)) {
                                localTimes.accept(local);
                            }
                        },
                        failed);
    }
}
