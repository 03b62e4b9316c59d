package dev.tidemark.store.result;

import dev.tidemark.engine.event.Event;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.row.RowWriter;

/** Writes rows of an {@link EventTable}. */
final class EventEncoder {
    private final ResultRow row;
    private final ResultColumn[] wide;
    private final ResultColumn[] varying;

    EventEncoder(Plan plan) {
        EventTable table = EventTable.of(plan);
        row = new ResultRow(plan);
        wide = table.wide().toArray(ResultColumn[]::new);
        varying = table.varying().toArray(ResultColumn[]::new);
    }

    void write(Event event, int segment, RowWriter out) {
        row.event = event;
        row.arrivalIndex = event.index();
        out.putShort(wide.length + 2 + varying.length);
        write(event, wide, out);
        out.writeInt(segment);
        out.writeShort(EventTable.code(event));
        write(event, varying, out);
    }

    private void write(Event event, ResultColumn[] columns, RowWriter out) {
        for (ResultColumn column : columns) {
            switch (column.role()) {
                // A stopped row keeps what its lookups had found by then, for diff and explain. No view shows that.
                case COMPUTED, LOOKUP_VERSION -> event.writeIfAdded(column.column(), out);
                // Most rows leave the watermark where it was, and NULL is cheaper to store than the same time again.
                case WATERMARK_AFTER -> {
                    if (event.watermarkAfter() == event.watermarkBefore()) {
                        out.writeNull();
                    } else {
                        row.write(column, out);
                    }
                }
                default -> row.write(column, out);
            }
        }
    }
}
