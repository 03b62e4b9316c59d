package dev.tidemark.server;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.definition.Input;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Looks inputs up in the current definition, which takes a query. It remembers enough for a flood to be refused without
 * that query, because otherwise the flood's lookups would take the connections and the time that the writers need.
 */
final class InputLookups {
    private static final Duration RECENT = Duration.ofSeconds(1);

    /**
     * An input as it was last found.
     *
     * @param underWay how many batches are looking it up now
     */
    record Known(Input input, long foundNanos, AtomicInteger underWay) {}

    private final Application app;
    private final Map<String, Known> known = new ConcurrentHashMap<>();

    InputLookups(Application app) {
        this.app = app;
    }

    /** Asks the database. An unknown name gets 404. */
    Input current(String name) {
        Known last = known.get(name);
        AtomicInteger underWay = last == null ? new AtomicInteger() : last.underWay();
        underWay.incrementAndGet();
        try {
            Input input = HttpError.as(
                    HttpError.NOT_FOUND,
                    () -> app.findDefinition()
                            .orElseThrow(() -> TidemarkException.input("No definition has been applied yet."))
                            .input(name));
            known.put(name, new Known(input, System.nanoTime(), underWay));
            return input;
        } finally {
            underWay.decrementAndGet();
        }
    }

    /** The input, if it was found lately or is being looked up again. That is good enough to refuse a batch. */
    Optional<Known> recent(String name) {
        return Optional.ofNullable(known.get(name))
                .filter(last -> System.nanoTime() - last.foundNanos() < RECENT.toNanos()
                        || last.underWay().get() > 0);
    }
}
