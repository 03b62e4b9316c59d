package dev.tidemark.engine.event;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.Type;
import dev.tidemark.row.InputRow;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream's row on its way through a replay. Each step fills in its part. */
public final class Event {
    private static final Object[] NOTHING = {};

    private final Pipeline.Clock clock;
    private final int side;
    private final byte[] row;
    private final long index;
    private final int firstAdded;
    private final @Nullable Object[] added;

    private long time = Micros.BEGINNING;
    private long watermarkBefore = Micros.BEGINNING;
    private long watermarkAfter = Micros.BEGINNING;
    private Outcome outcome = Outcome.ACCEPTED;
    private @Nullable String detail;

    /**
     * Wraps a row.
     *
     * @param side 0 for the pipeline's {@code from} stream, 1 for a join's other one
     * @param row as {@link InputRow} describes
     */
    public Event(Pipeline pipeline, int side, byte[] row, long index) {
        this.clock = pipeline.clocks().get(side);
        this.side = side;
        this.row = row;
        this.index = index;
        this.firstAdded = clock.stream().fileColumns().size() + 1;
        this.added = side == 0 && !pipeline.added().isEmpty()
                ? new Object[pipeline.added().size()]
                : NOTHING;
    }

    public Pipeline.Clock clock() {
        return clock;
    }

    public int side() {
        return side;
    }

    public byte[] row() {
        return row;
    }

    public long index() {
        return index;
    }

    public long seq() {
        return InputRow.seq(row);
    }

    public long arrivedAt() {
        return InputRow.arrivedAt(row);
    }

    /** The event time, or {@link Micros#BEGINNING} if it is NULL. */
    public long time() {
        return time;
    }

    public long watermarkBefore() {
        return watermarkBefore;
    }

    public long watermarkAfter() {
        return watermarkAfter;
    }

    public void setTimes(long eventTime, long before, long after) {
        time = eventTime;
        watermarkBefore = before;
        watermarkAfter = after;
    }

    /** {@code ACCEPTED} until a step stops the row. */
    public Outcome outcome() {
        return outcome;
    }

    public boolean isStopped() {
        return outcome != Outcome.ACCEPTED;
    }

    public @Nullable String detail() {
        return detail;
    }

    public void stop(Outcome reason, @Nullable String why) {
        outcome = reason;
        detail = why;
    }

    public @Nullable Object get(Column column) {
        return column.position() < firstAdded
                ? RowReader.atField(row, column.position()).read(column.type())
                : added[column.position() - firstAdded];
    }

    /** Sets a looked-up or derived column. */
    public void set(Column column, @Nullable Object value) {
        added[column.position() - firstAdded] = value;
    }

    /** A timestamp or date column as an instant, or {@code ifNull}. */
    public long instant(Column column, long ifNull) {
        ZoneId zone = clock.stream().zone();
        if (column.position() < firstAdded) {
            RowReader field = RowReader.atField(row, column.position());
            return field.isNull() ? ifNull : field.readInstant(column.type(), zone);
        }
        if (get(column) instanceof Long value) {
            return column.type() == Type.DATE ? Micros.midnight(value, zone) : value;
        }
        return ifNull;
    }

    public void write(Column column, RowWriter out) {
        if (column.position() < firstAdded) {
            out.copy(column.type(), RowReader.atField(row, column.position()));
        } else {
            out.write(column.type(), added[column.position() - firstAdded]);
        }
    }

    /** Writes the event's id as text; NULL where it has none. */
    public void writeId(RowWriter out) {
        Column id = clock.stream().id();
        if (id != null && id.type() == Type.TEXT) {
            write(id, out);
        } else {
            Object value = id == null ? null : get(id);
            out.writeText(id == null || value == null ? null : Values.text(id.type(), value));
        }
    }

    /** The key that these columns make, built in a canonical writer. */
    public Key key(List<Column> columns, RowWriter scratch) {
        scratch.clear();
        for (int i = 0; i < columns.size(); i++) {
            write(columns.get(i), scratch);
        }
        return new Key(scratch.toBytes());
    }

    /** Saves what an operator that holds the row will need of it. */
    public void save(Pipeline pipeline, RowWriter out) {
        out.putInt(side);
        out.writeBytes(row);
        out.putLong(index);
        out.putLong(time);
        for (int i = 0; i < added.length; i++) {
            out.write(pipeline.added().get(i).type(), added[i]);
        }
    }

    public static Event restore(Pipeline pipeline, RowReader in) {
        Event event = new Event(pipeline, in.takeInt(), in.readBytes(), in.takeLong());
        event.time = in.takeLong();
        for (int i = 0; i < event.added.length; i++) {
            event.added[i] = in.read(pipeline.added().get(i).type());
        }
        return event;
    }
}
