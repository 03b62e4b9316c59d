package dev.tidemark.audit;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.plan.LatePolicy;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.EventQueries;
import dev.tidemark.store.audit.RunView;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What happened to one event.
 *
 * @param traced its row of the trace
 * @param stored its row of the stream
 * @param why its outcome, in words
 * @param versions by lookup, the version used, or no row; only the lookups that the event reached
 * @param relation where it went, if the operator took it and it is still there
 * @param results its rows there
 * @param history all the rows of its id, if the pipeline follows changes
 * @param clockOffset what was added to its own time; 0 if nothing was, or if the role may not see that time
 */
public record EventStory(
        QueryResult.Row traced,
        QueryResult stored,
        String why,
        Map<String, QueryResult> versions,
        QueryResult refusals,
        @Nullable Relation relation,
        QueryResult results,
        @Nullable IdHistory history,
        long clockOffset) {
    private static final QueryResult NOTHING = new QueryResult(List.of(), List.of(), 0);

    /** The stories of the rows with an id, in arrival order: each of its versions, and each duplicate. */
    public static List<EventStory> withId(Transaction transaction, Run run, String id, long limit) {
        RunView view = view(transaction, run);
        EventQueries queries = new EventQueries(transaction, view);
        IdHistory history = view.pipeline().followsChanges() ? new IdHistory() : null;
        return queries.withId(id, limit, history == null ? row -> {} : history::add).named().stream()
                .map(traced -> tell(queries, view.pipeline(), traced, history))
                .toList();
    }

    public static List<EventStory> withSeq(Transaction transaction, Run run, long seq) {
        RunView view = view(transaction, run);
        EventQueries queries = new EventQueries(transaction, view);
        return queries.withSeq(seq).named().stream()
                .map(traced -> tell(
                        queries,
                        view.pipeline(),
                        traced,
                        view.pipeline().followsChanges() ? history(queries, traced) : null))
                .toList();
    }

    private static IdHistory history(EventQueries queries, QueryResult.Row traced) {
        IdHistory history = new IdHistory();
        String id = traced.get("_event_id");
        if (id == null) {
            history.add(traced);
        } else {
            queries.withId(id, 1, history::add);
        }
        return history;
    }

    private static RunView view(Transaction transaction, Run run) {
        RunView view = RunView.kept(transaction, run);
        if (view.pipeline().streams().isEmpty()) {
            throw TidemarkException.input("The pipeline " + run.pipeline() + " joins dimensions, and has no events."
                    + " Query tm_" + run.pipeline() + ".timeline instead.");
        }
        return view;
    }

    private static EventStory tell(
            EventQueries queries, Pipeline pipeline, QueryResult.Row traced, @Nullable IdHistory history) {
        boolean isReplaced = history != null && history.replacedBy(traced) != null;
        Outcome outcome = Outcome.valueOf(traced.text("_outcome").toUpperCase(Locale.ROOT));
        Relation relation = (outcome == Outcome.ACCEPTED && !isReplaced) || outcome == Outcome.BACKFILLED
                ? pipeline.operation().destination().orElse(null)
                : null;
        QueryResult results = relation == null ? NOTHING : queries.resultsIn(relation, traced);
        QueryResult refusals = queries.refusals(traced);
        QueryResult stored = queries.stored(traced);
        return new EventStory(
                traced,
                stored,
                why(pipeline, outcome, refusals),
                queries.versions(traced),
                refusals,
                relation,
                results,
                history,
                clockOffset(pipeline, traced, stored));
    }

    private static long clockOffset(Pipeline pipeline, QueryResult.Row traced, QueryResult stored) {
        String corrected = traced.get("_event_time");
        return corrected == null
                ? 0
                : pipeline.clocks().stream()
                        .filter(clock -> clock.stream().name().equals(traced.text("_stream"))
                                && clock.time().type() == Type.TIMESTAMP
                                && (clock.offsetLookup() != null
                                        || !clock.offsets().isEmpty()))
                        .flatMap(clock -> stored.named().stream()
                                .flatMap(row ->
                                        Stream.ofNullable(row.get(clock.time().name()))))
                        .mapToLong(own -> Micros.of(Instant.parse(corrected)) - Micros.of(Instant.parse(own)))
                        .findFirst()
                        .orElse(0);
    }

    private static String why(Pipeline pipeline, Outcome outcome, QueryResult refusals) {
        String detail =
                refusals.rows().isEmpty() ? null : refusals.named().get(0).get("_detail");
        return switch (outcome) {
            case ACCEPTED ->
                refusals.count() == 0
                        ? "it passed every step"
                        : "it passed every step, but " + refusals.count() + " of its windows had closed";
            case LATE -> {
                LatePolicy policy = pipeline.operation().latePolicy().orElseThrow();
                yield detail == null || detail.equals(policy.detail()) ? policy.explanation() : detail;
            }
            case CANCELLED -> "it says that its id is deleted";
            case BACKFILLED -> "its windows had closed, so they took it at the end of the run";
            case FILTERED ->
                pipeline.rules().joinWhere() == null
                        ? "the pipeline's 'where' is not true of it"
                        : "no 'where' that applies to it is true of it";
            case DUPLICATE, MISSING, INVALID, FUTURE -> Objects.toString(detail, "the run recorded no detail");
        };
    }
}
