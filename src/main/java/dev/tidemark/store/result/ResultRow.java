package dev.tidemark.store.result;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Contribution;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Provenance;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * The values of the result row that is being written. An encoder fills in what it knows, and then asks for the columns
 * in the plan's order, so the order is stated nowhere else. One instance is reused for all of a lane's rows.
 */
final class ResultRow {
    enum PublicationKind {
        INITIAL,
        CORRECTION,
        RETRACTION
    }

    private static final EncodedNames<Outcome> OUTCOMES = new EncodedNames<>(Outcome.class);
    private static final EncodedNames<PublicationKind> KINDS = new EncodedNames<>(PublicationKind.class);
    private static final EncodedNames<Cause.Trigger> TRIGGERS = new EncodedNames<>(Cause.Trigger.class);
    private static final EncodedNames<Results.WindowStatus> WINDOW_STATUSES =
            new EncodedNames<>(Results.WindowStatus.class);
    private static final EncodedNames<Results.MatchStatus> MATCH_STATUSES =
            new EncodedNames<>(Results.MatchStatus.class);

    private final byte[][] streamNames;

    /** The event that the row is about: a join's left row, or the cause of a publication. */
    @Nullable
    Event event;

    @Nullable
    Event partner;
    /**
     * A reader positioned at the next field of the input's row, or of the window's group. Columns with those roles must
     * be written in order.
     */
    @Nullable
    RowReader fields;

    @Nullable
    Object @Nullable [] values;

    @Nullable
    Object @Nullable [] previousValues;

    @Nullable
    String detail;

    Span span = Span.ALL_TIME;
    long arrivalIndex;
    long watermark;
    long revision;
    long position;
    /** The arrival index at which a match was settled, or a sorted row released. */
    long decidedIndex;

    Outcome reason = Outcome.LATE;
    PublicationKind kind = PublicationKind.INITIAL;
    Cause.Trigger trigger = Cause.Trigger.WATERMARK;
    Results.WindowStatus windowStatus = Results.WindowStatus.PENDING;
    Results.MatchStatus matchStatus = Results.MatchStatus.PENDING;

    ResultRow(Plan plan) {
        streamNames = plan.streams().stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    void write(ResultColumn[] columns, RowWriter out) {
        for (ResultColumn column : columns) {
            write(column, out);
        }
    }

    void write(ResultColumn column, RowWriter out) {
        switch (column.role()) {
            case INPUT, GROUP -> out.copy(column.type(), requireNonNull(fields));
            case COMPUTED, LOOKUP_VERSION -> writeColumn(event, column, out);
            case PARTNER -> writeColumn(partner, column, out);
            case AGGREGATE, TIMELINE_KEY, TIMELINE_VALUE -> writeValue(values, column, out);
            case PREVIOUS_AGGREGATE -> writeValue(previousValues, column, out);
            case ARRIVAL_INDEX -> out.writeLong(arrivalIndex);
            case STREAM -> out.writeBytes(streamNames[requireNonNull(event).side()]);
            case SEQ -> writeOptional(event == null ? Results.NONE : event.seq(), out);
            case EVENT_ID -> writeId(out);
            case EVENT_TIME -> out.writeFiniteTime(requireNonNull(event).time());
            case WATERMARK_BEFORE -> out.writeFiniteTime(requireNonNull(event).watermarkBefore());
            case WATERMARK_AFTER -> out.writeFiniteTime(requireNonNull(event).watermarkAfter());
            case WATERMARK -> out.writeFiniteTime(watermark);
            case OUTCOME -> OUTCOMES.write(requireNonNull(event).outcome(), out);
            case REASON -> OUTCOMES.write(reason, out);
            case REPLACES_INDEX -> {
                Contribution removed = requireNonNull(event).change().removed();
                writeOptional(removed == null ? Results.NONE : removed.index(), out);
            }
            case SOURCE_SEQ, LEFT_SEQ -> writeSeq(provenance().leftSeq(), out);
            case RIGHT_SEQ -> writeSeq(provenance().rightSeq(), out);
            case DETAIL -> out.writeText(detail);
            case WINDOW_START, VALID_FROM -> out.writeFiniteTime(span.start());
            case WINDOW_END, VALID_TO -> out.writeFiniteTime(span.end());
            case WINDOW_STATUS -> WINDOW_STATUSES.write(windowStatus, out);
            case REVISION -> writeOptional(revision, out);
            case PUBLICATION_KIND -> KINDS.write(kind, out);
            case TRIGGER -> TRIGGERS.write(trigger, out);
            case LEFT_INDEX -> writeOptional(event == null ? Results.NONE : event.index(), out);
            case RIGHT_INDEX -> writeOptional(partner == null ? Results.NONE : partner.index(), out);
            case MATCH_STATUS -> MATCH_STATUSES.write(matchStatus, out);
            case DECIDED_INDEX, RELEASED_INDEX -> writeOptional(decidedIndex, out);
            case POSITION -> writeOptional(position, out);
        }
    }

    private Provenance provenance() {
        return requireNonNull(requireNonNull(event).provenance());
    }

    private static void writeSeq(long seq, RowWriter out) {
        writeOptional(seq == 0 ? Results.NONE : seq, out);
    }

    private void writeId(RowWriter out) {
        if (event == null) {
            out.writeNull();
        } else {
            event.writeId(out);
        }
    }

    private static void writeColumn(@Nullable Event from, ResultColumn column, RowWriter out) {
        if (from == null) {
            out.writeNull();
        } else if (column.array()) {
            out.write(column.type(), from.list(column.column()));
        } else {
            from.write(column.column(), out);
        }
    }

    private static void writeValue(@Nullable Object @Nullable [] from, ResultColumn column, RowWriter out) {
        out.write(column.type(), from == null ? null : from[column.column().position()]);
    }

    private static void writeOptional(long number, RowWriter out) {
        if (number == Results.NONE) {
            out.writeNull();
        } else {
            out.writeLong(number);
        }
    }
}
