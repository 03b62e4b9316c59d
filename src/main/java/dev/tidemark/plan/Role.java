package dev.tidemark.plan;

import dev.tidemark.definition.Type;

/**
 * The part that a column plays in a result. The role, and never the column's name, decides where its values come from.
 * Stored plans hold these constants by name, so none may be renamed or removed.
 */
public enum Role {
    /** A declared column of the stream. Views read it from the input's table, so results do not store it. */
    INPUT,
    /** A looked-up or derived column, or one that an upstream gave. */
    COMPUTED,
    /** The {@code _seq} of the dimension's row that a lookup used. */
    LOOKUP_VERSION,
    /** A column that a join selects from its right stream. */
    PARTNER,
    GROUP,
    AGGREGATE,
    /** An aggregate as the revision before had it. */
    PREVIOUS_AGGREGATE,
    TIMELINE_KEY,
    TIMELINE_VALUE,

    ARRIVAL_INDEX(
            "_arrival_index",
            Type.INTEGER,
            "The row's place in arrival order, from 0; for a publication, that of the row that caused it"),
    STREAM("_stream", Type.TEXT, "The stream that the row came from"),
    SEQ("_seq", Type.INTEGER, "The row's _seq in tidemark_in"),
    EVENT_ID("_event_id", Type.TEXT, "The row's id, as text"),
    EVENT_TIME("_event_time", Type.TIMESTAMP, "The row's event time, with its source's clock offset"),
    WATERMARK_BEFORE("_watermark_before", Type.TIMESTAMP, "The watermark that the row met; NULL while unset"),
    WATERMARK_AFTER("_watermark_after", Type.TIMESTAMP, "The watermark once the row had counted; NULL while unset"),
    WATERMARK("_watermark", Type.TIMESTAMP, "The watermark under which this was decided"),
    OUTCOME("_outcome", Type.TEXT, Role.OUTCOMES),
    REPLACES_INDEX("_replaces_index", Type.INTEGER, "The _arrival_index of the standing row that this row took out"),
    REASON("_reason", Type.TEXT, Role.OUTCOMES),
    DETAIL("_detail", Type.TEXT, "Why, in words"),
    WINDOW_START("window_start", Type.TIMESTAMP, "The first instant of the window"),
    WINDOW_END("window_end", Type.TIMESTAMP, "The first instant after the window"),
    WINDOW_STATUS("_status", Type.TEXT, "pending, published or closed"),
    REVISION("_revision", Type.INTEGER, "Counts a window's publications from 0; NULL while pending"),
    PUBLICATION_KIND("_kind", Type.TEXT, "initial, correction or retraction"),
    TRIGGER("_trigger", Type.TEXT, "watermark, late_event, end_of_input or backfill"),
    LEFT_INDEX("_left_index", Type.INTEGER, "The left row's _arrival_index"),
    RIGHT_INDEX("_right_index", Type.INTEGER, "The right row's _arrival_index"),
    MATCH_STATUS("_status", Type.TEXT, "matched, unmatched or pending"),
    DECIDED_INDEX("_decided_index", Type.INTEGER, "The _arrival_index at which this was settled; NULL while pending"),
    POSITION("_position", Type.INTEGER, "The row's place in event-time order, from 0; NULL while held"),
    RELEASED_INDEX(
            "_released_index", Type.INTEGER, "The _arrival_index at which the row was released; NULL while held"),
    SOURCE_SEQ("_source_seq", Type.INTEGER, "The _seq of the source event that an upstream's row is"),
    LEFT_SEQ("_left_seq", Type.INTEGER, "The _seq of the left event of an upstream's pair"),
    RIGHT_SEQ("_right_seq", Type.INTEGER, "The _seq of the right event of an upstream's pair"),
    VALID_FROM("_valid_from", Type.TIMESTAMP, "The first instant of the span; NULL if unbounded"),
    VALID_TO("_valid_to", Type.TIMESTAMP, "The first instant after the span; NULL if unbounded");

    private static final String OUTCOMES =
            "accepted, late, backfilled, duplicate, missing, filtered, invalid, future or cancelled";

    final String columnName;
    final Type type;
    private final String comment;

    /** A role of columns that the definition names. */
    Role() {
        this("", Type.TEXT, "");
    }

    /** The role of one system column. */
    Role(String columnName, Type type, String comment) {
        this.columnName = columnName;
        this.type = type;
        this.comment = comment;
    }

    public boolean isSystem() {
        return !columnName.isEmpty();
    }

    /** What a system column means. */
    public String comment() {
        return comment;
    }
}
