package dev.tidemark.store.expression;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Expression;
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
import dev.tidemark.store.Sql;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Evaluates a pipeline's rules for a batch of rows in one query. If a row makes the query fail, the batch is halved
 * repeatedly until that row is isolated and can be marked invalid. The rows' values are passed as transaction-local
 * settings, because COPY takes no parameters.
 */
public final class PostgresRules implements RuleEvaluator {
    /** The SQLSTATEs that a row can cause: bad data, an error in a user's function, or a limit. Others fail the run. */
    private static final Pattern ROW_ERROR = Pattern.compile("(22|23|2F|38|39|54|P0).*|0A000");

    private static final String JOIN_AS_WRITTEN = "set local join_collapse_limit = 1; set local enable_memoize = off";

    private final Database database;
    private final Rules rules;
    private final List<Column> inputs;
    private final String query;

    public PostgresRules(Database database, Pipeline pipeline) {
        this.database = database;
        rules = pipeline.rules();
        Set<String> read =
                rules.all().stream().flatMap(rule -> rule.columns().stream()).collect(Collectors.toSet());
        rules.derive().forEach(derived -> read.remove(derived.column().name()));
        inputs = Stream.of(pipeline.from().columns(), List.of(pipeline.from().arrivedAt()), pipeline.computed())
                .flatMap(List::stream)
                .filter(column -> read.contains(column.name()))
                .toList();
        query = rules.all().isEmpty() ? "" : query(database.call(ClockGuard::new));
    }

    /**
     * Builds the query. For each row it returns the derived values and then a verdict: 0 if the row passes, -1 if it is
     * filtered out, or the number, from 1, of the first requirement that it fails.
     */
    private String query(ClockGuard clock) {
        StringBuilder values =
                new StringBuilder("select generate_series(1, current_setting('tidemark.rows')::int) as _row");
        for (int i = 0; i < inputs.size(); i++) {
            Column column = inputs.get(i);
            String array = "current_setting('tidemark.column_" + i + "')::"
                    + column.type().sql() + "[]";
            values.append(", ").append(named("unnest(" + array + ")", column));
        }
        StringBuilder from = new StringBuilder("select * from (" + values + " offset 0) as _input");
        List<List<Rules.Derived>> stages = stages();
        for (int i = 0; i < stages.size(); i++) {
            from.append(" cross join lateral (")
                    .append(stage(stages.get(i), clock))
                    .append(") as _stage")
                    .append(i);
        }
        StringBuilder results = new StringBuilder("select ");
        rules.derive()
                .forEach(derived ->
                        results.append(Sql.name(derived.column().name())).append(", "));
        Expression where = rules.where();
        results.append("case when (")
                .append(where == null ? "true" : clock.guarded(where))
                .append(") is not true then -1");
        for (int i = 0; i < rules.require().size(); i++) {
            results.append(
                    " when (" + clock.guarded(rules.require().get(i).expression()) + ") is not true then " + (i + 1));
        }
        return results + " else 0 end::bigint from (" + from + " offset 0) as r order by _row";
    }

    /**
     * Splits the derived columns, in order, into stages within which no column reads another. For example,
     * {@code a = x + 1, b = x * 2, c = a + b} gives the stages [a, b] and [c].
     */
    private List<List<Rules.Derived>> stages() {
        List<List<Rules.Derived>> stages = new ArrayList<>();
        Set<String> inStage = new HashSet<>();
        for (Rules.Derived derived : rules.derive()) {
            if (stages.isEmpty()
                    || !Collections.disjoint(inStage, derived.expression().columns())) {
                stages.add(new ArrayList<>());
                inStage.clear();
            }
            stages.get(stages.size() - 1).add(derived);
            inStage.add(derived.column().name());
        }
        return stages;
    }

    /**
     * The subquery for one stage. Stages are joined laterally rather than nested, because PostgreSQL would need
     * gigabytes to plan a few hundred nested subqueries.
     */
    private static String stage(List<Rules.Derived> stage, ClockGuard clock) {
        String read = stage.stream()
                .flatMap(derived -> derived.expression().columns().stream())
                .distinct()
                .map(Sql::name)
                .collect(joining(", "));
        return stage.stream()
                .map(derived -> named(clock.guarded(derived.expression()), derived.column()))
                .collect(joining(", ", "select ", " from (select " + read + ") as r offset 0"));
    }

    private static String named(String value, Column column) {
        String collation = column.type() == Type.TEXT ? " collate \"C\"" : "";
        return "(" + value + ")::" + column.type().sql() + collation + " as " + Sql.name(column.name());
    }

    @Override
    public void evaluate(List<Event> events) {
        if (events.isEmpty()) {
            return;
        }
        List<byte[]> answers;
        try {
            answers = ask(events);
        } catch (TidemarkException failure) {
            if (!isRowError(failure)) {
                throw failure;
            }
            if (events.size() == 1) {
                if (Failures.state(failure).startsWith("54")) {
                    ask(List.of()); // a limit that the query passes with no rows at all is no row's fault
                }
                events.get(0)
                        .stop(
                                Outcome.INVALID,
                                Failures.state(failure).equals(ClockGuard.READS_CLOCK)
                                        ? "a text such as 'now' is cast to a time, which no rerun could repeat"
                                        : Failures.message(failure));
            } else {
                evaluate(events.subList(0, events.size() / 2));
                evaluate(events.subList(events.size() / 2, events.size()));
            }
            return;
        }
        for (int i = 0; i < events.size(); i++) {
            decide(events.get(i), RowReader.atField(answers.get(i), 0));
        }
    }

    private static boolean isRowError(TidemarkException failure) {
        return ROW_ERROR.matcher(Failures.state(failure)).matches();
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

    private List<byte[]> ask(List<Event> events) {
        return database.call(transaction -> {
            transaction.execute(ExpressionSettings.SETTINGS + "; " + JOIN_AS_WRITTEN + "; set local tidemark.rows = "
                    + events.size());
            for (int i = 0; i < inputs.size(); i++) {
                transaction
                        .sql()
                        .execute(
                                "select set_config(?, ?, true) is null",
                                "tidemark.column_" + i,
                                array(events, inputs.get(i)));
            }
            List<byte[]> answers = new ArrayList<>(events.size());
            transaction.copyOut(query).forEach(answers::add);
            return answers;
        });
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
