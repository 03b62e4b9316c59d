package dev.tidemark.store.expression;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.RuleEvaluator;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.Values;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Transaction;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Has PostgreSQL evaluate a pipeline's rules, for many rows in one query. One row can make that query fail. The rows
 * are then probed one by one first, which is slower, and this goes on until several calls in a row have met no failure.
 */
public final class PostgresRules implements RuleEvaluator {
    private static final String JOIN_AS_WRITTEN = "set local join_collapse_limit = 1; set local enable_memoize = off";
    private static final int CLEAN_CALLS_TO_STOP_PROBING = 4;

    private final Database database;
    private final Rules rules;
    private final @Nullable RuleQueries queries;
    private final AtomicInteger probesLeft = new AtomicInteger();

    public PostgresRules(Database database, Pipeline pipeline) {
        this.database = database;
        rules = pipeline.rules();
        queries = rules.all().isEmpty() ? null : new RuleQueries(pipeline, database.call(ClockGuard::new));
    }

    @Override
    public Verdicts evaluate(List<Event> events, long maxBytes) {
        if (events.isEmpty() || queries == null) {
            return new Verdicts(0, () -> {});
        }
        RuleQueries sql = queries;
        if (probesLeft.get() <= 0) {
            try {
                return database.call(transaction -> {
                    send(transaction, sql, events);
                    return answers(transaction, sql, events, Map.of(), maxBytes);
                });
            } catch (TidemarkException failure) {
                if (!Failures.state(failure).matches(RuleQueries.ROW_ERRORS)) {
                    throw failure;
                }
            }
        }
        return database.call(transaction -> {
            send(transaction, sql, events);
            Map<Integer, String> failures = probe(transaction, sql, events.size());
            probesLeft.updateAndGet(left -> failures.isEmpty() ? left - 1 : CLEAN_CALLS_TO_STOP_PROBING);
            return answers(transaction, sql, events, failures, maxBytes);
        });
    }

    private static void send(Transaction transaction, RuleQueries sql, List<Event> events) {
        transaction.execute(ExpressionSettings.SETTINGS + "; " + JOIN_AS_WRITTEN
                + "; set local tidemark.failed = '{}'; set local tidemark.rows = " + events.size());
        for (int i = 0; i < sql.inputs.size(); i++) {
            transaction
                    .sql()
                    .execute(
                            "select set_config(?, ?, true) is null",
                            "tidemark.column_" + i,
                            array(events, sql.inputs.get(i)));
        }
    }

    /** Returns why each failing row fails, by its position from 0. */
    private static Map<Integer, String> probe(Transaction transaction, RuleQueries sql, int rows) {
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

    private Verdicts answers(
            Transaction transaction,
            RuleQueries sql,
            List<Event> events,
            Map<Integer, String> failures,
            long maxBytes) {
        Queue<byte[]> answers = new ArrayDeque<>(events.size());
        AtomicLong bytes = new AtomicLong();
        if (failures.size() < events.size()) {
            transaction.copyOut(sql.answers).forEach(answer -> {
                if (bytes.addAndGet(answer.length) <= maxBytes) {
                    answers.add(answer);
                }
            });
        }
        return new Verdicts(bytes.get(), () -> {
            for (int i = 0; i < events.size(); i++) {
                String failure = failures.get(i);
                if (failure == null) {
                    decide(events.get(i), RowReader.atField(answers.remove(), 0));
                } else {
                    events.get(i).stop(Outcome.INVALID, failure);
                }
            }
        });
    }

    private void decide(Event event, RowReader answer) {
        for (Rules.Derived derived : rules.derive()) {
            try {
                event.set(derived.column(), answer.read(derived.column().type()));
            } catch (ArithmeticException notFinite) {
                event.stop(Outcome.INVALID, "'" + derived.column().name() + "' is not a finite number");
                return;
            }
        }
        int verdict = (int) answer.readLong();
        if (verdict < 0) {
            event.stop(Outcome.FILTERED, null);
        } else if (verdict > 0) {
            event.stop(
                    Outcome.INVALID,
                    "the requirement '" + rules.require().get(verdict - 1).name() + "' is not met");
        }
    }

    private static String array(List<Event> events, Column column) {
        StringJoiner array = new StringJoiner(",", "{", "}");
        for (Event event : events) {
            Object value = event.get(column);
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
