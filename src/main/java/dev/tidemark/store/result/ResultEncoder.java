package dev.tidemark.store.result;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Contribution;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Span;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.LatePolicy;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns one lane's results into COPY rows with the columns of the pipeline's {@link Plan}, and keeps their totals. */
public final class ResultEncoder implements Results {
    private final Map<Relation, Chunks> chunks = new EnumMap<>(Relation.class);
    private final Totals totals = new Totals();
    private final EventHasher eventHasher;
    private final EventEncoder eventEncoder;
    private final @Nullable BlockWriter blocks;
    private final @Nullable Chunks replacements;
    private final ResultRow row;
    private final Map<Relation, ResultColumn[]> storedColumns = new EnumMap<>(Relation.class);
    private final Map<Relation, RowHasher> hashers = new EnumMap<>(Relation.class);
    private final Total[] misses;
    private final @Nullable String lateDetail;
    private int segment;

    private ResultEncoder(Pipeline pipeline, Layout layout, int lanes, OpenBlocks open, Chunks.Sink sink) {
        Plan plan = pipeline.plan();
        layout.tables().forEach(table -> chunks.put(table, new Chunks(layout.copyTarget(table), lanes, sink)));
        eventHasher = new EventHasher(pipeline, totals);
        eventEncoder = new EventEncoder(plan);
        blocks = layout.blocks()
                .map(table -> new BlockWriter(
                        table, pipeline, new Chunks(table.copyTarget(), lanes, sink), open, this::writeAsRow))
                .orElse(null);
        replacements = layout.replacements()
                .map(table -> new Chunks(table.copyTarget(), lanes, sink))
                .orElse(null);
        row = new ResultRow(plan);
        misses = pipeline.lookups().stream().map(totals::missed).toArray(Total[]::new);
        lateDetail = pipeline.operation().latePolicy().map(LatePolicy::detail).orElse(null);
        plan.relations().forEach((relation, columns) -> {
            hashers.put(relation, new RowHasher(columns, totals.of(relation)));
            storedColumns.put(
                    relation, Layout.storedColumns(plan, relation.storedWith()).toArray(ResultColumn[]::new));
        });
    }

    /** One encoder for each lane of a replay. All of them must begin and end each segment together. */
    public static List<ResultEncoder> forLanes(Pipeline pipeline, Layout layout, int lanes, Chunks.Sink sink) {
        OpenBlocks open = new OpenBlocks();
        return Stream.generate(() -> new ResultEncoder(pipeline, layout, lanes, open, sink))
                .limit(lanes)
                .toList();
    }

    public void beginSegment(int id) {
        segment = id;
        if (blocks != null) {
            blocks.beginSegment(id);
        }
    }

    /** Passes on the last of the segment's rows, and moves its totals into a sum. */
    public void endSegment(Totals sum) {
        if (blocks != null) {
            blocks.endSegment();
        }
        Stream.concat(chunks.values().stream(), Stream.ofNullable(replacements)).forEach(Chunks::flush);
        sum.add(totals);
        totals.forEach((subject, total) -> total.clear());
    }

    @Override
    public void traced(Event event) {
        eventHasher.add(event);
        Contribution removed = event.change().removed();
        if (removed != null) {
            ReplacementTable.write(
                    event, removed, segment, requireNonNull(replacements).next());
            totals.replaced().count();
        }
        if (blocks == null) {
            writeAsRow(event);
        } else {
            blocks.add(event);
        }
    }

    private void writeAsRow(Event event) {
        eventEncoder.write(event, segment, next(Relation.TRACE));
    }

    private RowWriter next(Relation table) {
        return requireNonNull(chunks.get(table)).next();
    }

    @Override
    public void missed(int lookup) {
        misses[lookup].count();
    }

    @Override
    public void rejected(Event event, Outcome reason, @Nullable Span window) {
        row.event = event;
        row.arrivalIndex = event.index();
        row.reason = reason;
        row.span = window == null ? Span.ALL_TIME : window;
        row.watermark = event.watermarkBefore();
        row.detail = reason == Outcome.LATE && event.detail() == null ? lateDetail : event.detail();
        write(Relation.REJECTS);
    }

    @Override
    public void published(
            Span window,
            Key group,
            int revision,
            @Nullable Object @Nullable [] values,
            @Nullable Object @Nullable [] previous,
            Cause cause) {
        describeWindow(window, group, revision, values);
        row.previousValues = previous;
        row.kind = revision == 0
                ? ResultRow.PublicationKind.INITIAL
                : values == null ? ResultRow.PublicationKind.RETRACTION : ResultRow.PublicationKind.CORRECTION;
        row.trigger = cause.trigger();
        row.arrivalIndex = cause.index();
        row.watermark = cause.watermark();
        row.event = cause.event();
        write(revision == 0 ? Relation.PUBLICATIONS : Relation.CORRECTIONS);
    }

    @Override
    public void window(Span window, Key group, int revision, @Nullable Object[] values, WindowStatus status) {
        describeWindow(window, group, revision, values);
        row.event = null;
        row.windowStatus = status;
        write(Relation.WINDOWS);
        countPending(status == WindowStatus.PENDING);
    }

    @Override
    public void matched(@Nullable Event left, @Nullable Event right, MatchStatus status, long decidedIndex) {
        row.event = left;
        row.partner = right;
        row.matchStatus = status;
        row.decidedIndex = decidedIndex;
        write(Relation.MATCHES);
        countPending(status == MatchStatus.PENDING);
    }

    @Override
    public void ordered(Event event, long position, long releasedIndex) {
        row.event = event;
        row.arrivalIndex = event.index();
        row.position = position;
        row.decidedIndex = releasedIndex;
        write(Relation.ORDERED);
        countPending(position == NONE);
    }

    @Override
    public void spanned(Span span, @Nullable Object[] values) {
        row.span = span;
        row.values = values;
        write(Relation.TIMELINE);
    }

    private void describeWindow(Span window, Key group, int revision, @Nullable Object @Nullable [] values) {
        row.span = window;
        row.fields = new RowReader(group.fields(), 0);
        row.revision = revision;
        row.values = values;
    }

    /** Writes the row, and adds it to its relation's hash. A correction is also a publication, and counts in both. */
    private void write(Relation relation) {
        ResultColumn[] columns = requireNonNull(storedColumns.get(relation));
        RowWriter out = next(relation.storedWith());
        out.putShort(1 + columns.length);
        out.writeInt(segment);
        int start = out.size();
        row.write(columns, out);
        hash(relation, new RowReader(out.buffer(), start));
        if (relation != relation.storedWith()) {
            hash(relation.storedWith(), new RowReader(out.buffer(), start));
        }
    }

    private void hash(Relation relation, RowReader stored) {
        RowReader input = row.event == null ? null : RowReader.atField(row.event.row(), 0);
        requireNonNull(hashers.get(relation)).add(input, stored);
    }

    private void countPending(boolean pending) {
        if (pending) {
            totals.pending().count();
        }
    }
}
