package dev.tidemark.store.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.stream.Stream;

/** Writes the one row that every event gets, and hashes it as its input, {@code trace} and {@code enriched} show it. */
final class EventEncoder {
    private static final Labels<Outcome> OUTCOMES = new Labels<>(Outcome.class);
    private static final int FIXED_COLUMNS = 8;

    private final Column[] versions;
    private final Column[] computed;
    private final int firstAdded;
    private final Type[] ownTypes;
    private final byte[][] streamNames;
    private final Total[] inputs;
    private final Total[] outcomes;
    private final Total trace;
    private final Total enriched;
    private final RowWriter fields = RowWriter.canonical();

    EventEncoder(Pipeline pipeline, Totals totals) {
        versions = pipeline.lookups().stream().map(Lookup::version).toArray(Column[]::new);
        computed = pipeline.computed().toArray(Column[]::new);
        firstAdded = pipeline.from().arrivedAt().position() + 1;
        ownTypes = pipeline.from().columns().stream().map(Column::type).toArray(Type[]::new);
        streamNames = pipeline.streams().stream()
                .map(stream -> stream.name().getBytes(UTF_8))
                .toArray(byte[][]::new);
        inputs = pipeline.streams().stream().map(totals::of).toArray(Total[]::new);
        outcomes = Stream.of(Outcome.values()).map(totals::of).toArray(Total[]::new);
        trace = totals.of(Relation.TRACE);
        enriched = totals.of(Relation.ENRICHED);
    }

    void write(Event event, int segment, RowWriter out) {
        boolean isEnriched = event.side() == 0 && event.outcome().reachedOperator();
        // What a stopped row had found by then is kept, for diff and explain. No view shows it.
        int reached = isEnriched ? Integer.MAX_VALUE : firstAdded + event.addedColumns();
        out.putShort(FIXED_COLUMNS + versions.length + computed.length);
        out.writeLong(event.index());
        out.writeLong(event.seq());
        out.writeFiniteTime(event.time());
        out.writeFiniteTime(event.watermarkBefore());
        out.writeFiniteTime(
                event.watermarkAfter() == event.watermarkBefore() ? Micros.BEGINNING : event.watermarkAfter());
        writeAdded(event, versions, reached, out);
        out.writeInt(segment);
        out.writeShort(event.outcome().ordinal() + Layout.SIDE * event.side());
        event.writeId(out);
        writeAdded(event, computed, reached, out);

        outcomes[event.outcome().ordinal()].count();
        inputs[event.side()].addRow(event.row(), event.row().length);
        hashTrace(event);
        if (isEnriched) {
            hashEnriched(event);
        }
    }

    private static void writeAdded(Event event, Column[] columns, int reached, RowWriter out) {
        for (Column column : columns) {
            if (column.position() < reached) {
                event.write(column, out);
            } else {
                out.writeNull();
            }
        }
    }

    private void hashTrace(Event event) {
        fields.clear().writeLong(event.index());
        fields.writeBytes(streamNames[event.side()]);
        event.writeId(fields);
        fields.writeFiniteTime(event.time());
        fields.writeFiniteTime(event.watermarkBefore());
        fields.writeFiniteTime(event.watermarkAfter());
        OUTCOMES.write(event.outcome(), fields);
        trace.addRow(fields.buffer(), fields.size());
    }

    private void hashEnriched(Event event) {
        fields.clear();
        RowReader own = RowReader.atField(event.row(), 0);
        for (Type type : ownTypes) {
            fields.copy(type, own);
        }
        writeAdded(event, computed, Integer.MAX_VALUE, fields);
        fields.writeLong(event.index());
        fields.writeFiniteTime(event.time());
        OUTCOMES.write(event.outcome(), fields);
        enriched.addRow(fields.buffer(), fields.size());
    }
}
