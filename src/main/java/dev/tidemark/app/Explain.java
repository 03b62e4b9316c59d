package dev.tidemark.app;

import dev.tidemark.audit.EventStory;
import dev.tidemark.audit.WindowStory;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Tells the story of a window, or of an event. */
public final class Explain {
    private final Application app;

    public Explain(Application app) {
        this.app = app;
    }

    /** The stories that one run has to tell; none if it has no such window or event. */
    public record Stories<T>(Run run, List<T> stories) {}

    /** See {@link WindowStory#at}. */
    public Stories<WindowStory> windowsAt(RunReference run, String time, Map<String, String> groups, long limit) {
        return tell(run, (transaction, found) -> WindowStory.at(transaction, found, time, groups, limit));
    }

    /** One window by its bounds and groups, with one page of its events and of those that were stopped. */
    public Stories<WindowStory> window(RunReference run, QueryResult.Row window, Paging events, Paging stopped) {
        return tell(
                run,
                (transaction, found) -> WindowStory.paged(transaction, found, window, events, stopped).stream()
                        .toList());
    }

    public Stories<EventStory> eventsWithId(RunReference run, String id, long limit) {
        return tell(run, (transaction, found) -> EventStory.withId(transaction, found, id, limit));
    }

    public Stories<EventStory> eventWithSeq(RunReference run, long seq) {
        return tell(run, (transaction, found) -> EventStory.withSeq(transaction, found, seq));
    }

    private <T> Stories<T> tell(RunReference reference, BiFunction<Transaction, Run, List<T>> find) {
        return app.database.read(transaction -> {
            Run run = reference.resolveInPipeline(transaction);
            return new Stories<>(run, find.apply(transaction, run));
        });
    }
}
