package dev.tidemark.store.expression;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Rules;
import dev.tidemark.engine.RuleEvaluator;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Database;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Has PostgreSQL evaluate a pipeline's rules, and gives each row what they derive and decide. */
public final class PostgresRules implements RuleEvaluator {
    private static final Verdicts NOTHING = new Verdicts(0, () -> {});

    private final Rules rules;
    private final boolean isSelfJoin;
    private final @Nullable RuleRunner ofLeft;
    private final @Nullable RuleRunner ofRight;

    public PostgresRules(Database database, Pipeline pipeline) {
        rules = pipeline.rules();
        isSelfJoin = pipeline.selfJoin().isPresent();
        Rules left = rules.withOperators(null, rules.aggregated());
        ofLeft = left.all().isEmpty()
                ? null
                : new RuleRunner(database, left, scope(pipeline.from(), pipeline.computed()));
        ofRight = rules.joinWhere() == null
                ? null
                : new RuleRunner(
                        database,
                        new Rules(List.of(), rules.joinWhere(), List.of()),
                        scope(pipeline.streams().get(isSelfJoin ? 0 : 1), List.of()));
    }

    private static List<Column> scope(Input input, List<Column> added) {
        return Stream.of(input.columns(), List.of(input.arrivedAt(), Column.EVENT_TIME), added)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public Verdicts evaluate(List<Event> events, long maxBytes) {
        Verdicts right = evaluate(ofRight, events, isSelfJoin ? 0 : 1, Long.MAX_VALUE, this::decideRight);
        Verdicts left = evaluate(ofLeft, events, 0, maxBytes, this::decideLeft);
        return new Verdicts(left.bytes(), () -> {
            left.application().run();
            right.application().run();
        });
    }

    private static Verdicts evaluate(
            @Nullable RuleRunner runner,
            List<Event> events,
            int side,
            long maxBytes,
            BiConsumer<Event, RowReader> decide) {
        if (runner == null) {
            return NOTHING;
        }
        List<Event> own = events.stream().filter(event -> event.side() == side).toList();
        RuleRunner.Answers answers = runner.evaluate(own, PostgresRules::cell, maxBytes);
        return new Verdicts(
                answers.bytes(),
                () -> answers.match(own, decide, (event, failure) -> event.stop(Outcome.INVALID, failure)));
    }

    private static @Nullable Object cell(Event event, Column column) {
        return column.position() == Column.EVENT_TIME.position() ? (Object) event.time() : event.get(column);
    }

    private void decideLeft(Event event, RowReader answer) {
        if (!take(rules.derive(), event, answer)) {
            return;
        }
        int verdict = (int) answer.readLong();
        if (verdict < 0) {
            leaveOut(event, 0);
        } else if (verdict > 0) {
            event.stop(
                    Outcome.INVALID,
                    "the requirement '" + rules.require().get(verdict - 1).name() + "' is not met");
        } else {
            take(rules.aggregated(), event, answer);
        }
    }

    private void decideRight(Event event, RowReader answer) {
        if (answer.readLong() < 0 && !event.isStopped()) {
            leaveOut(event, 1);
        }
    }

    /** A row of a self-join is filtered only if it is on neither side. */
    private void leaveOut(Event event, int side) {
        if (isSelfJoin && event.isOn(1 - side)) {
            event.excludeFrom(side);
        } else {
            event.stop(Outcome.FILTERED, null);
        }
    }

    /** Gives the row the next values of an answer. Returns false if one is of no use, and stops the row. */
    private static boolean take(List<Rules.Derived> columns, Event event, RowReader answer) {
        for (Rules.Derived derived : columns) {
            try {
                event.set(derived.column(), answer.read(derived.column().type()));
            } catch (ArithmeticException notFinite) {
                event.stop(Outcome.INVALID, "'" + derived.column().name() + "' is not a finite number");
                return false;
            }
        }
        return true;
    }
}
