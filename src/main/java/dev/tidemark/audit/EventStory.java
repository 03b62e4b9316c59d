package dev.tidemark.audit;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Operation;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.EventQueries;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.Sheet;
import dev.tidemark.store.catalog.Run;
import dev.tidemark.store.result.Relation;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What happened to one event.
 *
 * @param traced its row of the trace
 * @param stored its row of the stream
 * @param why its outcome, in words
 * @param versions by lookup, the version used, or no row; only the lookups that the event reached
 * @param relation where it went, if the operator took it
 * @param results its rows there
 */
public record EventStory(
        Sheet.Row traced,
        Sheet stored,
        String why,
        Map<String, Sheet> versions,
        Sheet refusals,
        @Nullable Relation relation,
        Sheet results) {
    private static final Sheet NOTHING = new Sheet(List.of(), List.of(), 0);

    /** The stories of the rows with an id, in arrival order: the one that counted, and its duplicates. */
    public static List<EventStory> withId(Transaction transaction, Run run, String id, long limit) {
        return tell(transaction, run, queries -> queries.withId(id, limit));
    }

    public static List<EventStory> withSeq(Transaction transaction, Run run, long seq) {
        return tell(transaction, run, queries -> queries.withSeq(seq));
    }

    private static List<EventStory> tell(Transaction transaction, Run run, Function<EventQueries, Sheet> find) {
        RunView view = RunView.kept(transaction, run);
        if (view.pipeline().streams().isEmpty()) {
            throw TidemarkException.input("The pipeline " + run.pipeline() + " joins dimensions, and has no events."
                    + " Query tm_" + run.pipeline() + ".timeline instead.");
        }
        EventQueries queries = new EventQueries(transaction, view);
        return find.apply(queries).named().stream()
                .map(traced -> tell(queries, view.pipeline(), traced))
                .toList();
    }

    private static EventStory tell(EventQueries queries, Pipeline pipeline, Sheet.Row traced) {
        Outcome outcome = Outcome.valueOf(traced.text("_outcome").toUpperCase(Locale.ROOT));
        List<Sheet.Row> enriched = queries.enriched(traced).named();
        Relation relation = null;
        Sheet results = NOTHING;
        if (outcome == Outcome.ACCEPTED || outcome == Outcome.BACKFILLED) {
            if (pipeline.operation() instanceof Operation.Windowing windowing) {
                relation = Relation.WINDOWS;
                results = queries.windows(windowing, traced, enriched.get(0));
            } else if (pipeline.operation() instanceof Operation.Join) {
                relation = Relation.MATCHES;
                results = queries.matches(traced);
            } else if (pipeline.operation() instanceof Operation.Sort) {
                relation = Relation.ORDERED;
                results = queries.ordered(traced);
            }
        }
        Sheet refusals = queries.refusals(traced);
        return new EventStory(
                traced,
                queries.stored(traced),
                why(pipeline, outcome, refusals),
                queries.versions(traced),
                refusals,
                relation,
                results);
    }

    private static String why(Pipeline pipeline, Outcome outcome, Sheet refusals) {
        String detail =
                refusals.rows().isEmpty() ? null : refusals.named().get(0).get("_detail");
        return switch (outcome) {
            case ACCEPTED ->
                refusals.count() == 0
                        ? "it passed every step"
                        : "it passed every step, but " + refusals.count() + " of its windows had closed";
            case LATE -> late(pipeline.operation());
            case BACKFILLED -> "its windows had closed, so they took it at the end of the run";
            case FILTERED -> "the pipeline's 'where' is not true of it";
            case DUPLICATE -> "an earlier row has the same key";
            case MISSING, INVALID, FUTURE -> Objects.toString(detail, "the run recorded no detail");
        };
    }

    private static String late(Operation operation) {
        if (operation instanceof Operation.Windowing windowing) {
            return "the watermark was at least " + Micros.formatDuration(windowing.allowed())
                    + " (late.allowed) past the end of "
                    + (windowing.shape() instanceof WindowShape.Session
                            ? "its session, or of one that it overlaps"
                            : "its window");
        }
        return operation instanceof Operation.Join join
                ? "the watermark was more than " + Micros.formatDuration(join.allowed())
                        + " (late.allowed) past its time"
                : "the watermark was past its time";
    }
}
