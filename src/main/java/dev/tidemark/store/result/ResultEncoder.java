package dev.tidemark.store.result;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Operation;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Span;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns one lane's results into COPY rows, in the order of {@link Shape}'s columns, and keeps their totals. */
public final class ResultEncoder implements Results {
    private enum Kind {
        INITIAL,
        CORRECTION,
        RETRACTION
    }

    private static final Labels<Kind> KINDS = new Labels<>(Kind.class);
    private static final Labels<Cause.Trigger> TRIGGERS = new Labels<>(Cause.Trigger.class);
    private static final Labels<WindowStatus> WINDOW_STATUSES = new Labels<>(WindowStatus.class);
    private static final Labels<MatchStatus> MATCH_STATUSES = new Labels<>(MatchStatus.class);

    private final Pipeline pipeline;
    private final List<Column> computed;
    private final List<Type> aggregates;
    private final Chunks chunks;
    private final Totals totals = new Totals();
    private final EventEncoder events;
    private final Map<Relation, RowHasher> hashers = new EnumMap<>(Relation.class);
    private final int[] widths = new int[Relation.values().length];
    private final Total[] misses;

    private int segment;
    /** The row being written: its buffer, and where its fields after the segment begin. */
    private RowWriter out = RowWriter.exact(0);

    private int start;

    public ResultEncoder(Pipeline pipeline, int lanes, Chunks.Sink sink) {
        this.pipeline = pipeline;
        computed = pipeline.computed();
        aggregates = pipeline.operation() instanceof Operation.Windowing windowing
                ? windowing.aggregates().stream().map(Aggregate::type).toList()
                : List.of();
        chunks = new Chunks(lanes, sink);
        events = new EventEncoder(pipeline, totals);
        misses = pipeline.lookups().stream().map(totals::missed).toArray(Total[]::new);
        Shape.of(pipeline).relations().forEach((relation, columns) -> {
            hashers.put(relation, new RowHasher(columns, totals.of(relation)));
            widths[relation.ordinal()] =
                    1 + (int) columns.stream().filter(column -> !column.own()).count();
        });
    }

    public void beginSegment(int id) {
        segment = id;
    }

    /** Passes on the last of the segment's rows, and moves its totals into a sum. */
    public void endSegment(Totals sum) {
        chunks.flush();
        sum.add(totals);
        totals.forEach((subject, total) -> total.clear());
    }

    @Override
    public void traced(Event event) {
        events.write(event, segment, chunks.next(ResultTable.EVENTS));
    }

    @Override
    public void missed(int lookup) {
        misses[lookup].count();
    }

    @Override
    public void rejected(Event event, Outcome reason, @Nullable Span window) {
        begin(Relation.REJECTS);
        out.writeLong(event.index());
        out.writeText(event.clock().stream().name());
        out.writeLong(event.seq());
        event.writeId(out);
        out.writeFiniteTime(event.time());
        out.writeText(Words.of(reason));
        writeSpan(window == null ? new Span(Micros.BEGINNING, Micros.FOREVER) : window);
        out.writeFiniteTime(event.watermarkBefore());
        out.writeText(reason == Outcome.LATE ? lateDetail() : event.detail());
        hash(Relation.REJECTS, null);
    }

    private String lateDetail() {
        return aggregates.isEmpty() ? "the watermark had passed the row" : "the window had closed";
    }

    @Override
    public void published(
            Span window,
            Key group,
            int revision,
            @Nullable Object @Nullable [] values,
            @Nullable Object @Nullable [] previous,
            Cause cause) {
        begin(Relation.CORRECTIONS);
        writeWindow(window, group, values);
        out.writeLong(revision);
        KINDS.write(revision == 0 ? Kind.INITIAL : values == null ? Kind.RETRACTION : Kind.CORRECTION, out);
        TRIGGERS.write(cause.trigger(), out);
        out.writeLong(cause.index());
        out.writeFiniteTime(cause.watermark());
        if (cause.event() == null) {
            out.writeNull();
        } else {
            cause.event().writeId(out);
        }
        writeAggregates(previous);
        hash(Relation.PUBLICATIONS, null);
        if (revision > 0) {
            hash(Relation.CORRECTIONS, null);
        }
    }

    @Override
    public void window(Span window, Key group, int revision, @Nullable Object[] values, WindowStatus status) {
        begin(Relation.WINDOWS);
        writeWindow(window, group, values);
        WINDOW_STATUSES.write(status, out);
        writeOptional(revision);
        hash(Relation.WINDOWS, null);
        countPending(status == WindowStatus.PENDING);
    }

    @Override
    public void matched(@Nullable Event left, @Nullable Event right, MatchStatus status, long decidedIndex) {
        begin(Relation.MATCHES);
        computed.forEach(column -> writeColumn(left, column));
        ((Operation.Join) pipeline.operation()).select().forEach(selected -> writeColumn(right, selected.theirs()));
        writeOptional(left == null ? NONE : left.index());
        writeOptional(right == null ? NONE : right.index());
        MATCH_STATUSES.write(status, out);
        writeOptional(decidedIndex);
        writeOptional(left == null ? NONE : left.seq());
        hash(Relation.MATCHES, left);
        countPending(status == MatchStatus.PENDING);
    }

    @Override
    public void ordered(Event event, long position, long releasedIndex) {
        begin(Relation.ORDERED);
        computed.forEach(column -> event.write(column, out));
        out.writeLong(event.index());
        writeOptional(position);
        writeOptional(releasedIndex);
        out.writeLong(event.seq());
        hash(Relation.ORDERED, event);
        countPending(position == NONE);
    }

    @Override
    public void spanned(Span span, @Nullable Object[] values) {
        begin(Relation.TIMELINE);
        Stream.concat(((Dimension) pipeline.from()).content().stream(), computed.stream())
                .forEach(column -> out.write(column.type(), values[column.position()]));
        writeSpan(span);
        hash(Relation.TIMELINE, null);
    }

    private void begin(Relation relation) {
        out = chunks.next(relation.table);
        out.putShort(widths[relation.ordinal()]);
        out.writeInt(segment);
        start = out.size();
    }

    private void hash(Relation relation, @Nullable Event own) {
        requireNonNull(hashers.get(relation))
                .add(own == null ? null : RowReader.atField(own.row(), 0), new RowReader(out.buffer(), start));
    }

    private void writeWindow(Span window, Key group, @Nullable Object @Nullable [] values) {
        writeSpan(window);
        out.put(group.fields(), 0, group.fields().length);
        writeAggregates(values);
    }

    private void writeSpan(Span span) {
        out.writeFiniteTime(span.start());
        out.writeFiniteTime(span.end());
    }

    private void writeAggregates(@Nullable Object @Nullable [] values) {
        for (int i = 0; i < aggregates.size(); i++) {
            out.write(aggregates.get(i), values == null ? null : values[i]);
        }
    }

    private void writeColumn(@Nullable Event event, Column column) {
        if (event == null) {
            out.writeNull();
        } else {
            event.write(column, out);
        }
    }

    private void writeOptional(long number) {
        if (number == NONE) {
            out.writeNull();
        } else {
            out.writeLong(number);
        }
    }

    private void countPending(boolean pending) {
        if (pending) {
            totals.pending().count();
        }
    }
}
