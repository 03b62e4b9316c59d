package dev.tidemark.engine.event;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.InputRow;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A stream's row on its way through a replay. Each step fills in its part. */
public final class Event {
    private static final byte[] NOTHING = {};
    private static final Outcome[] OUTCOMES = Outcome.values();

    private final Pipeline.Clock clock;
    private final int side;
    private final byte[] row;
    private final long index;
    private final int firstAdded;

    /** These two are set for an upstream's row, and for no other. */
    private @Nullable Provenance provenance;

    private @Nullable SourceEvent source;
    /** The encoded values of the looked-up and derived columns that have been added so far. */
    private byte[] added = NOTHING;

    private long time = Micros.BEGINNING;
    private long watermarkBefore = Micros.BEGINNING;
    private long watermarkAfter = Micros.BEGINNING;
    private Outcome outcome = Outcome.ACCEPTED;
    private @Nullable String detail;

    /** The side of a self-join that the row is not on, or -1 if it is on both. */
    private int excludedSide = -1;

    private boolean deferred;
    private boolean lateAfterStop;
    private Change change = Change.NONE;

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
    }

    private Event(Event other) {
        clock = other.clock;
        side = other.side;
        row = other.row;
        index = other.index;
        firstAdded = other.firstAdded;
        added = other.added;
        provenance = other.provenance;
        source = other.source;
        setTimes(other.time, other.watermarkBefore, other.watermarkAfter);
        stop(other.outcome, other.detail);
    }

    /**
     * Wraps a row that an upstream gave. Its {@code _arrived_at} may be NULL, and its {@code _seq} is its place among
     * the upstream's rows.
     */
    public static Event given(Pipeline pipeline, byte[] row, long index, Provenance provenance, SourceEvent source) {
        Event event = new Event(pipeline, 0, row, index);
        event.provenance = provenance;
        event.source = source;
        return event;
    }

    /** The same row at the same step. What later steps add to the copy is not added to this one. */
    public Event copy() {
        return new Event(this);
    }

    public Pipeline.Clock clock() {
        return clock;
    }

    /** Its value in the stream's {@code source} column, as text; null if that is NULL, or the stream has none. */
    public @Nullable String sourceName() {
        Column column = clock.stream().source();
        return column == null ? null : Objects.toString(get(column), null);
    }

    public int side() {
        return side;
    }

    /** Whether the row is on one side of a self-join: 0 is the left, and 1 the right. */
    public boolean isOn(int joinSide) {
        return excludedSide != joinSide;
    }

    public void excludeFrom(int joinSide) {
        excludedSide = joinSide;
    }

    /** Whether it is a row of {@code from} that is not only a right row of a self-join. */
    public boolean isLeft() {
        return side == 0 && isOn(0);
    }

    public byte[] row() {
        return row;
    }

    /** Its arrival index. Several rows of an upstream may share one. */
    public long index() {
        return index;
    }

    /** Its place among the pipeline's rows, which no other row shares. */
    public long ordinal() {
        return source == null ? index : seq();
    }

    public @Nullable Provenance provenance() {
        return provenance;
    }

    /** The event of the chain's first pipeline that it is, or at which it was given. */
    public SourceEvent source() {
        if (source != null) {
            return source;
        }
        RowWriter id = RowWriter.exact(64);
        writeId(id);
        RowReader field = new RowReader(id.buffer(), 0);
        return new SourceEvent(arrival(), field.isNull() ? null : field.readBytes());
    }

    public long seq() {
        return InputRow.seq(row);
    }

    public long arrivedAt() {
        return InputRow.arrivedAt(row);
    }

    /** Its place in arrival order. */
    public Arrival arrival() {
        return source == null ? InputRow.arrival(row) : source.arrival();
    }

    /** The event time, or {@link Micros#BEGINNING} if it is NULL. */
    public long time() {
        return time;
    }

    /** The time in its own column, without a clock offset, or {@link Micros#BEGINNING} if that is NULL. */
    public long uncorrectedTime() {
        return instant(clock.time(), Micros.BEGINNING);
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

    /** Stops a row as a duplicate after its lookups and rules, and forgets what those added. */
    public void stopAsDuplicate(String why) {
        stop(Outcome.DUPLICATE, why);
        added = NOTHING;
    }

    /** Makes a row of a changing stream late, even if an earlier step has stopped it. */
    public void stopAsLate(@Nullable String why) {
        lateAfterStop = isStopped();
        stop(Outcome.LATE, why);
    }

    /** Whether it is late although it never reached the operator, as when it would delete a row of a closed window. */
    public boolean isLateAfterStop() {
        return lateAfterStop;
    }

    /** Whether it is a row of {@code from} that passed the lookups and the rules. */
    public boolean isEnriched() {
        return isLeft() && outcome.reachedOperator() && !lateAfterStop;
    }

    public Change change() {
        return change;
    }

    public void setChange(Change made) {
        change = made;
    }

    /** Marks the row as spilled to disk. Its outcome is decided and traced later, when the copy is replayed. */
    public void defer() {
        deferred = true;
    }

    public boolean isDeferred() {
        return deferred;
    }

    /** The bytes that its values take. */
    public int size() {
        return row.length + added.length;
    }

    private RowReader field(Column column) {
        return new RowReader(holder(column), offset(column));
    }

    private byte[] holder(Column column) {
        return column.position() < firstAdded ? row : added;
    }

    private int offset(Column column) {
        return column.position() < firstAdded
                ? RowReader.offsetOf(row, Short.BYTES, column.position())
                : RowReader.offsetOf(added, 0, column.position() - firstAdded);
    }

    /** A reader at a looked-up or derived column. It has nothing more if the row was stopped before it got that column. */
    private RowReader addedField(Column column) {
        RowReader fields = new RowReader(added, 0);
        for (int position = firstAdded; position < column.position() && fields.hasMore(); position++) {
            fields.skip();
        }
        return fields;
    }

    /** Writes a column, or NULL if the row was stopped before it got that column. */
    public void writeIfAdded(Column column, RowWriter out) {
        RowReader field = column.position() < firstAdded ? field(column) : addedField(column);
        if (field.hasMore()) {
            out.copy(column.type(), field);
        } else {
            out.writeNull();
        }
    }

    /** The {@code _seq} in a lookup's version column, or 0 if the lookup found nothing or was not reached. */
    public long version(Column column) {
        RowReader field = addedField(column);
        return field.hasMore() && !field.isNull() ? field.readLong() : 0;
    }

    /** Whether the row reached the lookup that has this version column, and it found nothing. */
    public boolean missed(Column version) {
        RowReader field = addedField(version);
        return field.hasMore() && field.isNull();
    }

    public @Nullable Object get(Column column) {
        return field(column).read(column.type());
    }

    /** The value of a column in which an upstream gave a list. */
    public Object @Nullable [] list(Column column) {
        return field(column).readArray(column.type());
    }

    /** Appends the encoded values of the next looked-up or derived columns, in column order. */
    public void append(byte[] fields) {
        int length = added.length;
        added = length == 0 ? fields : Arrays.copyOf(added, length + fields.length);
        if (length > 0) {
            System.arraycopy(fields, 0, added, length, fields.length);
        }
    }

    /** Takes the value of the next derived column. */
    public void set(Column column, @Nullable Object value) {
        RowWriter field = RowWriter.exact(16);
        field.write(column.type(), value);
        append(field.toBytes());
    }

    /** A timestamp or date column as an instant, or {@code ifNull}. */
    public long instant(Column column, long ifNull) {
        RowReader field = field(column);
        return field.isNull()
                ? ifNull
                : field.readInstant(column.type(), clock.stream().zone());
    }

    public void write(Column column, RowWriter out) {
        out.copy(column.type(), holder(column), offset(column));
    }

    /** Writes the event's id as text; NULL where it has none. */
    public void writeId(RowWriter out) {
        Column id = clock.stream().id();
        if (source != null && source.id() != null) {
            out.writeBytes(source.id());
        } else if (id != null && id.type() == Type.TEXT) {
            write(id, out);
        } else {
            Object value = id == null ? null : get(id);
            out.writeText(id == null || value == null ? null : Values.text(id.type(), value));
        }
    }

    /** Builds a key from these columns. {@code scratch} must be a canonical writer, and is overwritten. */
    public Key key(List<Column> columns, RowWriter scratch) {
        if (columns.size() == 1 && columns.get(0).type() != Type.DECIMAL) {
            // The commonest key is canonical already, and need be copied only once.
            byte[] holder = holder(columns.get(0));
            int offset = offset(columns.get(0));
            return new Key(Arrays.copyOfRange(holder, offset, RowReader.offsetOf(holder, offset, 1)));
        }
        scratch.clear();
        for (int i = 0; i < columns.size(); i++) {
            write(columns.get(i), scratch);
        }
        return new Key(scratch.toBytes());
    }

    /** Writes the row with its times and added columns. Its outcome is not saved: it is restored as accepted. */
    public void save(RowWriter out) {
        out.putInt(side);
        out.writeBytes(row);
        out.putLong(index);
        out.putLong(time);
        out.putLong(watermarkBefore);
        out.putLong(watermarkAfter);
        out.writeBytes(added);
        if (provenance != null && source != null) {
            provenance.save(out);
            source.save(out);
        }
    }

    public static Event restore(Pipeline pipeline, RowReader in) {
        Event event = new Event(pipeline, in.takeInt(), in.readBytes(), in.takeLong());
        event.setTimes(in.takeLong(), in.takeLong(), in.takeLong());
        event.added = in.readBytes();
        if (pipeline.upstream() != null) {
            event.provenance = Provenance.restore(in);
            event.source = SourceEvent.restore(in);
        }
        return event;
    }

    /** Like {@link #save}, but with all that has been decided about the row. No checkpoint holds this form. */
    public void saveInTransit(RowWriter out) {
        save(out);
        out.putInt(outcome.ordinal());
        out.writeText(detail);
        out.putFlag(lateAfterStop);
        out.putCount(excludedSide + 1L);
        out.putFlag(!change.equals(Change.NONE));
        if (!change.equals(Change.NONE)) {
            change.save(out);
        }
    }

    public static Event restoreInTransit(Pipeline pipeline, RowReader in) {
        Event event = restore(pipeline, in);
        event.stop(OUTCOMES[in.takeInt()], (String) in.read(Type.TEXT));
        event.lateAfterStop = in.takeFlag();
        event.excludedSide = (int) in.takeCount() - 1;
        event.change = in.takeFlag() ? Change.restore(in) : Change.NONE;
        return event;
    }
}
