package dev.tidemark.engine;

import dev.tidemark.engine.event.Event;
import java.util.List;

/** Evaluates a pipeline's {@code derive}, {@code where} and {@code require}. Lanes may call it at the same time. */
public interface RuleEvaluator {
    /** Sets each row's derived columns, and stops the rows that are filtered or invalid. */
    void evaluate(List<Event> events);

    /** Evaluates the rules for the rows of the {@code from} stream that no earlier step has stopped. */
    default void apply(List<Event> events) {
        evaluate(events.stream()
                .filter(event -> event.side() == 0 && !event.isStopped())
                .toList());
    }
}
