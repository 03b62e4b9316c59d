package dev.tidemark.plan;

import dev.tidemark.definition.Words;
import java.util.List;
import java.util.Optional;

/** The views of a pipeline's schema, in the order in which a fingerprint takes them. */
public enum Relation {
    TRACE("Each input row: its event time, the watermark that it met, and its outcome"),
    REJECTS("Each refusal of a row, or of one of its windows; filtered rows are not listed"),
    ENRICHED("Each row that reached the operator, with its looked-up and derived columns"),
    WINDOWS("Each window as it now stands"),
    PUBLICATIONS("Each revision of a window that the replay published"),
    CORRECTIONS("Each publication after a window's first, with the values before it"),
    MATCHES("Each pair of a join, or outer row alone"),
    ORDERED("Each accepted row, with its place in event-time order"),
    TIMELINE("Each span of time over which a key's values stay the same"),
    LATEST("The row that stands for each id, with its looked-up and derived columns");

    private final String comment;

    Relation(String comment) {
        this.comment = comment;
    }

    public String comment() {
        return comment;
    }

    /** Whether a run hashes its rows. Those of {@code latest} follow from {@code trace} and {@code enriched}. */
    public boolean isHashed() {
        return this != LATEST;
    }

    /** The relation whose table holds this one's rows. Most have a table of their own. */
    public Relation storedWith() {
        return switch (this) {
            case ENRICHED, LATEST -> TRACE;
            case CORRECTIONS -> PUBLICATIONS;
            case TRACE, REJECTS, WINDOWS, PUBLICATIONS, MATCHES, ORDERED, TIMELINE -> this;
        };
    }

    /** The column by which readers look for a table's rows, and which is therefore indexed. */
    public Optional<Role> searchedBy() {
        return switch (this) {
            case TRACE, REJECTS, ENRICHED, ORDERED, LATEST -> Optional.of(Role.ARRIVAL_INDEX);
            case WINDOWS, PUBLICATIONS, CORRECTIONS -> Optional.of(Role.WINDOW_START);
            case MATCHES -> Optional.of(Role.LEFT_INDEX);
            case TIMELINE -> Optional.empty();
        };
    }

    /** The columns that put its rows in the order that people expect, and in the same one every time. */
    public List<Role> sortedBy() {
        return switch (this) {
            case TRACE, ENRICHED, LATEST -> List.of(Role.ARRIVAL_INDEX);
            case REJECTS -> List.of(Role.ARRIVAL_INDEX, Role.WINDOW_START);
            case WINDOWS -> List.of(Role.WINDOW_START, Role.WINDOW_END, Role.GROUP);
            case PUBLICATIONS, CORRECTIONS ->
                List.of(Role.ARRIVAL_INDEX, Role.WINDOW_START, Role.WINDOW_END, Role.GROUP, Role.REVISION);
            case MATCHES -> List.of(Role.LEFT_INDEX, Role.RIGHT_INDEX);
            case ORDERED -> List.of(Role.POSITION, Role.ARRIVAL_INDEX);
            case TIMELINE -> List.of(Role.TIMELINE_KEY, Role.VALID_FROM, Role.VALID_TO);
        };
    }

    @Override
    public String toString() {
        return Words.of(this);
    }
}
