package dev.tidemark.store.expression;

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
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates an input's computed columns for the rows of a load or a capture, so that a row on which one fails can be
 * named and set aside. For producers' own statements, {@link ComputeTrigger} does the same.
 */
public final class ComputedColumns {
    private static final String SAVEPOINT = "computing";

    private final Transaction transaction;
    private final Input input;
    private final List<Column> computed;

    /** The timestamp columns for which PostgreSQL also says what the clock showed, because the zone's clocks change. */
    private final List<Column> clocked = new ArrayList<>();

    private final RuleRunner runner;

    /** Hears of a row's results. */
    public interface Listener {
        /** The row, by its position, has no values for its computed columns. */
        void failed(int row, String reason);

        /** A column was computed from a local time, given as microseconds since 1970-01-01 00:00. */
        void wasLocal(Column column, long local);
    }

    public ComputedColumns(Transaction transaction, Input input) {
        this.transaction = transaction;
        this.input = input;
        List<Rules.Derived> derived = new ArrayList<>(stored(input));
        computed = derived.stream().map(Rules.Derived::column).toList();
        for (Rules.Derived each : input.computed()) {
            if (each.column().type() == Type.TIMESTAMP
                    && !input.zone().getRules().isFixedOffset()) {
                clocked.add(each.column());
                derived.add(new Rules.Derived(
                        new Column(-1, "_clock" + clocked.size(), Type.TIMESTAMP),
                        call("wall_clock", each.expression())));
            }
        }
        runner = new RuleRunner(
                this::inSavepoint,
                new RuleQueries(new Rules(derived, null, List.of()), input.columns(), new ClockGuard(transaction)));
    }

    /** The expressions whose values are stored. A time without a zone is in the input's. */
    static List<Rules.Derived> stored(Input input) {
        return input.computed().stream()
                .map(each -> each.column().type() == Type.TIMESTAMP
                        ? new Rules.Derived(each.column(), call("instant", each.expression()))
                        : each)
                .toList();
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

    /** Fills in the computed columns of rows whose other columns have their values. */
    public void fill(List<@Nullable Object[]> rows, Listener listener) {
        List<Integer> positions = IntStream.range(0, rows.size()).boxed().toList();
        runner.evaluate(rows, (row, column) -> row[column.position()], Long.MAX_VALUE)
                .match(
                        positions,
                        (position, answer) -> {
                            try {
                                computed.forEach(
                                        column -> rows.get(position)[column.position()] = answer.read(column.type()));
                            } catch (ArithmeticException notFinite) {
                                listener.failed(position, "the result is not a finite number");
                                return;
                            }
                            for (Column column : clocked) {
                                if (answer.read(Type.TIMESTAMP) instanceof Long local && Micros.isFinite(local)) {
                                    listener.wasLocal(column, local);
                                }
                            }
                        },
                        listener::failed);
    }
}
