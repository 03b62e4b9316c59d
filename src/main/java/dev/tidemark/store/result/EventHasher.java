package dev.tidemark.store.result;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.row.InputRow;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Counts each event's outcome and the lookups that missed it. It also adds the event to the hashes of its input, of
 * {@code trace} and, where it appears there, of {@code enriched}.
 */
final class EventHasher {
    private final ResultRow row;
    private final ResultColumn[] inTrace;

    /** Whether a row of {@code enriched} begins with the input's bytes unchanged. They are then copied in one piece. */
    private final boolean beginsWithRow;

    /** The other columns of {@code enriched}. */
    private final ResultColumn[] inEnriched;

    private final Total[] inputs;
    private final Total[] outcomes;
    private final Column[] versions;
    private final Total[] misses;
    private final Total trace;
    private final Total enriched;
    private final RowWriter hashed = RowWriter.canonical();

    EventHasher(Pipeline pipeline, Totals totals) {
        Plan plan = pipeline.plan();
        row = new ResultRow(plan);
        inTrace = counted(plan, Relation.TRACE);
        ResultColumn[] columns = counted(plan, Relation.ENRICHED);
        int declared = pipeline.from().columns().size();
        beginsWithRow = columns.length >= declared
                && Stream.of(columns)
                        .limit(declared)
                        .allMatch(column -> column.isInput() && column.type() != Type.DECIMAL);
        inEnriched = Arrays.copyOfRange(columns, beginsWithRow ? declared : 0, columns.length);
        inputs = pipeline.streams().stream().map(totals::of).toArray(Total[]::new);
        outcomes = Stream.of(Outcome.values()).map(totals::of).toArray(Total[]::new);
        versions = pipeline.lookups().stream().map(Lookup::version).toArray(Column[]::new);
        misses = pipeline.lookups().stream().map(totals::missed).toArray(Total[]::new);
        trace = totals.of(Relation.TRACE);
        enriched = totals.of(Relation.ENRICHED);
    }

    private static ResultColumn[] counted(Plan plan, Relation relation) {
        return plan.columns(relation).stream().filter(ResultColumn::counted).toArray(ResultColumn[]::new);
    }

    void add(Event event) {
        row.event = event;
        row.arrivalIndex = event.index();
        outcomes[event.outcome().ordinal()].count();
        for (int lookup = 0; lookup < versions.length && event.side() == 0; lookup++) {
            if (event.missed(versions[lookup])) {
                misses[lookup].count();
            }
        }
        inputs[event.side()].addRow(event.row(), event.row().length);
        hashed.clear();
        hash(inTrace, trace);
        if (event.isEnriched()) {
            hashed.clear();
            if (beginsWithRow) {
                InputRow.copyDeclared(event.row(), hashed);
            } else {
                row.fields = RowReader.atField(event.row(), 0);
            }
            hash(inEnriched, enriched);
        }
    }

    private void hash(ResultColumn[] columns, Total total) {
        row.write(columns, hashed);
        total.addRow(hashed.buffer(), hashed.size());
    }
}
