package dev.tidemark.engine;

import dev.tidemark.engine.event.Event;
import java.util.List;

/** Evaluates a pipeline's {@link Rules}. Lanes may call it at the same time. */
public interface RuleEvaluator {
    /**
     * What the rules made of some rows.
     *
     * @param bytes the size of the derived values
     * @param application sets each row's derived columns, and stops the rows that are filtered or invalid
     */
    record Verdicts(long bytes, Runnable application) {}

    /**
     * Evaluates the rules without changing the rows. Derived values beyond {@code maxBytes} are counted but not kept, and
     * the verdicts then cannot be applied.
     */
    Verdicts evaluate(List<Event> events, long maxBytes);

    /** The rows that rules apply to: those that no earlier step has stopped. */
    static List<Event> subjects(List<Event> events) {
        return events.stream().filter(event -> !event.isStopped()).toList();
    }

    /** Evaluates the rules and applies them at once, however large the derived values are. */
    default void apply(List<Event> events) {
        evaluate(subjects(events), Long.MAX_VALUE).application().run();
    }
}
