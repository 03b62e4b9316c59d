package dev.tidemark.store.audit;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Operation;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.Relation;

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

    /** The version that a lookup used; no row if it found none. */
    public Sheet version(Lookup lookup, Sheet.Row enriched) {
        return Sheet.of(
                transaction,
                "select " + Sql.names(DiffPlan.shown(lookup)) + ", _arrived_at, _seq from "
                        + Sql.table(lookup.dimension()) + " where _seq = "
                        + enriched.get(lookup.version().name()));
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
