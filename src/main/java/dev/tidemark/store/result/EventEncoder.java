package dev.tidemark.store.result;

import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.stream.Stream;

/**
 * Writes the one result row that every event gets, and adds the event to the hashes of its input, of {@code trace} and,
 * where it appears there, of {@code enriched}.
 */
final class EventEncoder {
    private final ResultRow row;
    private final ResultColumn[] wide;
    private final ResultColumn[] varying;
    private final ResultColumn[] hashedInTrace;
    private final ResultColumn[] hashedInEnriched;
    private final int firstAdded;
    private final Total[] inputs;
    private final Total[] outcomes;
    private final Total trace;
    private final Total enriched;
    private final RowWriter hashed = RowWriter.canonical();

    EventEncoder(Pipeline pipeline, Totals totals) {
        Plan plan = pipeline.plan();
        EventTable table = EventTable.of(plan);
        row = new ResultRow(plan);
        wide = table.wide().toArray(ResultColumn[]::new);
        varying = table.varying().toArray(ResultColumn[]::new);
        hashedInTrace = counted(plan, Relation.TRACE);
        hashedInEnriched = counted(plan, Relation.ENRICHED);
        firstAdded = pipeline.from().arrivedAt().position() + 1;
        inputs = pipeline.streams().stream().map(totals::of).toArray(Total[]::new);
        outcomes = Stream.of(Outcome.values()).map(totals::of).toArray(Total[]::new);
        trace = totals.of(Relation.TRACE);
        enriched = totals.of(Relation.ENRICHED);
    }

    private static ResultColumn[] counted(Plan plan, Relation relation) {
        return plan.columns(relation).stream().filter(ResultColumn::counted).toArray(ResultColumn[]::new);
    }

    void write(Event event, int segment, RowWriter out) {
        row.event = event;
        row.arrivalIndex = event.index();
        boolean isEnriched = event.side() == 0 && event.outcome().reachedOperator();
        // A stopped row keeps what its lookups had found by then, for diff and explain. No view shows those values.
        int reached = isEnriched ? Integer.MAX_VALUE : firstAdded + event.addedColumns();
        out.putShort(wide.length + 2 + varying.length);
        store(event, wide, reached, out);
        out.writeInt(segment);
        out.writeShort(event.outcome().ordinal() + EventTable.SIDE * event.side());
        store(event, varying, reached, out);

        outcomes[event.outcome().ordinal()].count();
        inputs[event.side()].addRow(event.row(), event.row().length);
        hash(hashedInTrace, trace);
        if (isEnriched) {
            row.fields = RowReader.atField(event.row(), 0);
            hash(hashedInEnriched, enriched);
        }
    }

    private void store(Event event, ResultColumn[] columns, int reached, RowWriter out) {
        for (ResultColumn column : columns) {
            boolean isUnmoved =
                    column.role() == Role.WATERMARK_AFTER && event.watermarkAfter() == event.watermarkBefore();
            if (isUnmoved || column.column().position() >= reached) {
                out.writeNull();
            } else {
                row.write(column, out);
            }
        }
    }

    private void hash(ResultColumn[] columns, Total total) {
        row.write(columns, hashed.clear());
        total.addRow(hashed.buffer(), hashed.size());
    }
}
