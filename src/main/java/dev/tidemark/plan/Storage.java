package dev.tidemark.plan;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Selected;
import dev.tidemark.definition.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * How a plan's runs store what became of each event. No row of a view depends on it, and so no fingerprint does.
 *
 * @param format {@link #ROWS} or {@link #BLOCKS}
 * @param origins the values that the views can read from an input, and that results therefore need not store
 * @param hidden the values that are stored with each event for the audit, and that no view shows
 * @param hasUpstream whether the events are an upstream's rows. Each then has a stored row with all its columns, whose
 *     {@code _seq} is its place among them. The views show NULL for that.
 */
public record Storage(int format, List<Origin> origins, List<ResultColumn> hidden, boolean hasUpstream) {
    /** One stored row for each event, with its looked-up values. */
    public static final int ROWS = 1;

    /** One stored row for many events, where they lie close together in the input. */
    public static final int BLOCKS = 2;

    /** The storage of plans that state none. */
    public static final Storage FIRST = new Storage(ROWS, List.of(), List.of(), /* hasUpstream= */ false);

    /**
     * Says that a result's column is a copy of an input's column.
     *
     * @param foundBy the result's column that holds the {@code _seq} of the input's row
     */
    public record Origin(String column, String input, String inputColumn, String foundBy) {
        /** Whether the input's row is the event itself, and not a version that a lookup found. */
        public boolean isOwnRow() {
            return foundBy.equals(Role.SEQ.columnName);
        }
    }

    /** The storage that {@code apply} chooses now. A timeline has no events, and so nothing to put in blocks. */
    static Storage of(Pipeline pipeline) {
        if (pipeline.streams().isEmpty()) {
            return FIRST;
        }
        List<Origin> origins = new ArrayList<>();
        for (Pipeline.Clock clock : pipeline.upstream() == null ? pipeline.clocks() : List.<Pipeline.Clock>of()) {
            Column id = clock.stream().id();
            // PostgreSQL spells the other types differently, and may know other rules for a date's time zone.
            if (id != null && (id.type() == Type.TEXT || id.type() == Type.INTEGER)) {
                origins.add(own(Role.EVENT_ID, clock, id));
            }
            if (clock.time().type() == Type.TIMESTAMP
                    && clock.offsets().isEmpty()
                    && pipeline.offsetLookup().isEmpty()) {
                origins.add(own(Role.EVENT_TIME, clock, clock.time()));
            }
        }
        for (Lookup lookup : pipeline.lookups()) {
            // A stream has no index by which the views could find a version, so its values are stored.
            (lookup.stream() == null ? lookup.select() : List.<Selected>of())
                    .forEach(selected -> origins.add(new Origin(
                            selected.ours().name(),
                            lookup.dimension().name(),
                            selected.theirs().name(),
                            lookup.version().name())));
        }
        return new Storage(BLOCKS, List.copyOf(origins), pipeline.hidden(), pipeline.upstream() != null);
    }

    private static Origin own(Role role, Pipeline.Clock clock, Column column) {
        return new Origin(role.columnName, clock.stream().name(), column.name(), Role.SEQ.columnName);
    }

    /** A column's origins: one if it is looked up, and at most one for each stream if it is the event's id or time. */
    public List<Origin> originsOf(ResultColumn column) {
        return origins.stream()
                .filter(origin -> origin.column().equals(column.name()))
                .toList();
    }
}
