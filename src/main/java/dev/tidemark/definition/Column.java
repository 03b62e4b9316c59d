package dev.tidemark.definition;

/**
 * A column at its position in a row. An input's row is its declared columns and then {@code _arrived_at}; a
 * pipeline's row goes on with what lookups and {@code derive} add.
 */
public record Column(int position, String name, Type type) {
    public static final String ARRIVED_AT = "_arrived_at";

    /** A row's event time, as expressions read it. It has no place in the row. */
    public static final Column EVENT_TIME = new Column(-1, "_event_time", Type.TIMESTAMP);
}
