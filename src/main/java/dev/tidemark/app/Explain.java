package dev.tidemark.app;

import dev.tidemark.audit.EventStory;
import dev.tidemark.audit.WindowStory;
import dev.tidemark.model.Onward;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.ChainQueries;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.Runs;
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

    /**
     * The stories of some source events.
     *
     * @param first the run that replayed them: {@code run} itself, or the first of its chain
     * @param onward where they have got to in each later run of that chain
     */
    public record EventStories(Run run, Run first, List<EventStory> stories, List<Onward> onward) {}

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

    public EventStories eventsWithId(RunReference run, String id, long limit) {
        return tellEvents(run, (transaction, found) -> EventStory.withId(transaction, found, id, limit), limit);
    }

    public EventStories eventWithSeq(RunReference run, long seq, long limit) {
        return tellEvents(run, (transaction, found) -> EventStory.withSeq(transaction, found, seq), limit);
    }

    private EventStories tellEvents(
            RunReference reference, BiFunction<Transaction, Run, List<EventStory>> find, long limit) {
        return app.database.read(transaction -> {
            Run run = reference.resolveInPipeline(transaction);
            RunView view = RunView.kept(transaction, run);
            Run first = new Runs(transaction).chainOf(run).get(0);
            List<EventStory> stories = find.apply(transaction, first);
            List<Long> seqs =
                    stories.stream().map(story -> story.traced().number("_seq")).toList();
            return new EventStories(
                    run,
                    first,
                    stories,
                    run.equals(first) || seqs.isEmpty()
                            ? List.of()
                            : new ChainQueries(transaction, view).onward(seqs, limit));
        });
    }

    private <T> Stories<T> tell(RunReference reference, BiFunction<Transaction, Run, List<T>> find) {
        return app.database.read(transaction -> {
            Run run = reference.resolveInPipeline(transaction);
            return new Stories<>(run, find.apply(transaction, run));
        });
    }
}
