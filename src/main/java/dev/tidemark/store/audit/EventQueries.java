package dev.tidemark.store.audit;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Operation;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.Relation;
import dev.tidemark.store.result.ResultTable;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Reads what happened to single events of a run. */
public final class EventQueries {
    private final Transaction transaction;
    private final RunView view;

    public EventQueries(Transaction transaction, RunView view) {
        this.transaction = transaction;
        this.view = view;
    }

    /** The {@code trace} rows with an id, in arrival order. */
    public Sheet withId(String id, long limit) {
        return traced(" and _event_id = " + Sql.literal(id), limit);
    }

    public Sheet withSeq(long seq) {
        return traced(" and _seq = " + seq, 1);
    }

    private Sheet traced(String condition, long limit) {
        return Sheet.of(transaction, select(Relation.TRACE) + condition + " order by _arrival_index", limit, row -> {});
    }

    /** The row as its stream holds it. */
    public Sheet stored(Sheet.Row traced) {
        Input stream = view.version().definition().input(traced.text("_stream"));
        return Sheet.of(
                transaction,
                "select " + Sql.names(stream.columns()) + ", _arrived_at from " + Sql.table(stream) + " where _seq = "
                        + traced.text("_seq"));
    }

    /** No row if the event did not reach the operator. */
    public Sheet enriched(Sheet.Row traced) {
        return Sheet.of(
                transaction, select(Relation.ENRICHED) + sameIndex(traced) + " and _seq = " + traced.text("_seq"));
    }

    public Sheet refusals(Sheet.Row traced) {
        return Sheet.of(
                transaction,
                "select _reason, window_start, window_end, _watermark, _detail" + view.from(Relation.REJECTS)
                        + sameIndex(traced) + " order by window_start");
    }

    /** By lookup, the version that it used, or no row if it found none. A lookup that the event did not reach is left out. */
    public Map<String, Sheet> versions(Sheet.Row traced) {
        Map<String, Sheet> versions = new LinkedHashMap<>();
        if (view.pipeline().lookups().isEmpty() || !reachedLookups(traced)) {
            return versions;
        }
        Sheet.Row used = Sheet.of(
                        transaction,
                        "select "
                                + Sql.names(view.pipeline().lookups().stream()
                                        .map(Lookup::version)
                                        .toList()) + " from "
                                + view.version().layout().table(ResultTable.EVENTS)
                                + " where _segment in (select segment_id from tidemark_store.run_segments where run_id = "
                                + view.run().id() + ")" + sameIndex(traced))
                .named()
                .get(0);
        for (Lookup lookup : view.pipeline().lookups()) {
            String seq = used.get(lookup.version().name());
            versions.put(
                    lookup.name(),
                    Sheet.of(
                            transaction,
                            "select " + Sql.names(DiffPlan.shown(lookup)) + ", _arrived_at, _seq from "
                                    + Sql.table(lookup.dimension()) + " where _seq = " + seq));
            if (seq == null && lookup.required()) {
                break;
            }
        }
        return versions;
    }

    /** Whether the event was looked up, in a run that kept what was found. A row with no time is invalid before that. */
    private boolean reachedLookups(Sheet.Row traced) {
        return traced.text("_stream").equals(view.pipeline().from().name())
                && switch (Outcome.valueOf(traced.text("_outcome").toUpperCase(Locale.ROOT))) {
                    case ACCEPTED, LATE, BACKFILLED -> true;
                    case MISSING, FILTERED, INVALID ->
                        view.run().keepsStoppedLookups() && traced.get("_event_time") != null;
                    case DUPLICATE, FUTURE -> false;
                };
    }

    /** The windows that count an event that was not late. */
    public Sheet windows(Operation.Windowing windowing, Sheet.Row traced, Sheet.Row enriched) {
        return new WindowQueries(transaction, view, windowing).ofEvent(traced, enriched);
    }

    public Sheet matches(Sheet.Row traced) {
        return Sheet.of(
                transaction,
                "select _left_index, _right_index, _status, _decided_index" + view.from(Relation.MATCHES) + " and "
                        + traced.text("_arrival_index") + " in (_left_index, _right_index) order by 1, 2");
    }

    public Sheet ordered(Sheet.Row traced) {
        return Sheet.of(
                transaction,
                "select _position, _released_index" + view.from(Relation.ORDERED) + sameIndex(traced) + " and _seq = "
                        + traced.text("_seq"));
    }

    private String select(Relation relation) {
        return "select " + Sheet.select(view.columns(relation)) + view.from(relation);
    }

    private static String sameIndex(Sheet.Row traced) {
        return " and _arrival_index = " + traced.text("_arrival_index");
    }
}
