package dev.tidemark.store.audit;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads what happened to single events of a run. */
public final class EventQueries {
    private final Transaction transaction;
    private final RunView view;
    private final StoredEvents events;

    public EventQueries(Transaction transaction, RunView view) {
        this.transaction = transaction;
        this.view = view;
        events = StoredEvents.of(transaction, view);
    }

    /** The {@code trace} rows with an id, in arrival order. The visitor also sees those beyond the limit. */
    public QueryResult withId(String id, long limit, Consumer<QueryResult.Row> visitor) {
        return traced(" and _event_id = " + Sql.literal(id), limit, visitor);
    }

    public QueryResult withSeq(long seq) {
        return traced(" and _seq = " + seq, 1, row -> {});
    }

    private QueryResult traced(String condition, long limit, Consumer<QueryResult.Row> visitor) {
        return TextQuery.fetch(
                transaction, select(Relation.TRACE) + condition + " order by _arrival_index", limit, visitor);
    }

    /** The row as its stream holds it. A reading role gets none unless the pipeline shows it in {@code enriched}. */
    public QueryResult stored(QueryResult.Row traced) {
        Input stream = view.version().definition().input(traced.text("_stream"));
        return TextQuery.fetch(transaction, events.rowsOf(stream) + " and _seq = " + traced.text("_seq"));
    }

    private QueryResult enriched(QueryResult.Row traced) {
        return TextQuery.fetch(
                transaction, select(Relation.ENRICHED) + sameIndex(traced) + " and _seq = " + traced.text("_seq"));
    }

    public QueryResult refusals(QueryResult.Row traced) {
        return TextQuery.fetch(
                transaction,
                "select _reason, window_start, window_end, _watermark, _detail" + view.from(Relation.REJECTS)
                        + sameIndex(traced) + " order by window_start");
    }

    /**
     * The dimension version that each lookup used for an event, by lookup name. A result has no row if the lookup
     * missed. Lookups that the event did not reach are left out.
     */
    public Map<String, QueryResult> versions(QueryResult.Row traced) {
        Map<String, QueryResult> versions = new LinkedHashMap<>();
        if (view.pipeline().lookups().isEmpty() || !reachedLookups(traced)) {
            return versions;
        }

        QueryResult.Row used = TextQuery.fetch(
                        transaction,
                        events.foundFor(
                                traced.text("_arrival_index"),
                                traced.text("_seq"),
                                view.pipeline().lookups().stream()
                                        .map(Lookup::version)
                                        .toList()))
                .named()
                .get(0);
        for (Lookup lookup : view.pipeline().lookups()) {
            String seq = used.get(lookup.version().name());
            versions.put(
                    lookup.name(),
                    TextQuery.fetch(
                            transaction,
                            "select " + Sql.names(DiffPlan.shown(lookup)) + ", _arrived_at, _seq from "
                                    + events.versionsOf(lookup) + " where _seq = " + seq));
            if (seq == null && lookup.required()) {
                break;
            }
        }
        return versions;
    }

    /**
     * Whether the event reached the lookups, and the run stored what they found. A row without an event time is found
     * invalid before any lookup.
     */
    private boolean reachedLookups(QueryResult.Row traced) {
        return traced.text("_stream").equals(view.pipeline().from().name())
                && switch (Outcome.valueOf(traced.text("_outcome").toUpperCase(Locale.ROOT))) {
                    case ACCEPTED, BACKFILLED -> true;
                    case LATE ->
                        !view.pipeline().followsChanges() || enriched(traced).count() > 0;
                    case MISSING, FILTERED, INVALID ->
                        view.run().keepsStoppedLookups() && traced.get("_event_time") != null;
                    case DUPLICATE, FUTURE, CANCELLED -> false;
                };
    }

    /**
     * What became of an accepted event: the windows that count it or, for a join or a sort, the operator's verdict in
     * each result row that holds it.
     */
    public QueryResult resultsIn(Relation relation, QueryResult.Row traced) {
        Optional<Windowing> windowing = view.pipeline().windowing();
        if (windowing.isPresent()) {
            return new WindowQueries(transaction, view, windowing.get())
                    .ofEvent(traced, enriched(traced).named().get(0));
        }
        List<ResultColumn> indexes = view.pipeline()
                .plan()
                .columns(relation, List.of(Role.ARRIVAL_INDEX, Role.LEFT_INDEX, Role.RIGHT_INDEX));
        List<ResultColumn> verdict = view.columns(relation).stream()
                .filter(column ->
                        column.role().isSystem() && column.role() != Role.ARRIVAL_INDEX && column.role() != Role.SEQ)
                .toList();
        // If the result row is the event itself, filtering by _seq keeps the view from scanning the whole input.
        String sameSeq = indexes.size() == 1 ? " and _seq = " + traced.text("_seq") : "";
        return TextQuery.fetch(
                transaction,
                "select " + RunView.names(verdict) + view.from(relation) + " and " + traced.text("_arrival_index")
                        + " in (" + RunView.names(indexes) + ")" + sameSeq + " order by " + view.order(relation));
    }

    private String select(Relation relation) {
        return "select " + TextQuery.select(view.columns(relation)) + view.from(relation);
    }

    private static String sameIndex(QueryResult.Row traced) {
        return " and _arrival_index = " + traced.text("_arrival_index");
    }
}
