package dev.tidemark.store.result;

import dev.tidemark.definition.Words;

/** The views of a pipeline's schema, in the order in which a fingerprint takes them. */
public enum Relation {
    TRACE(ResultTable.EVENTS, "Each input row: its event time, the watermark that it met, and its outcome"),
    REJECTS(ResultTable.REJECTS, "Each refusal of a row, or of one of its windows; filtered rows are not listed"),
    ENRICHED(ResultTable.EVENTS, "Each row that reached the operator, with its looked-up and derived columns"),
    WINDOWS(ResultTable.WINDOWS, "Each window as it now stands"),
    PUBLICATIONS(ResultTable.PUBLICATIONS, "Each revision of a window that the replay published"),
    CORRECTIONS(ResultTable.PUBLICATIONS, "Each publication after a window's first, with the values before it"),
    MATCHES(ResultTable.MATCHES, "Each pair of a join, or outer row alone"),
    ORDERED(ResultTable.ORDERED, "Each accepted row, with its place in event-time order"),
    TIMELINE(ResultTable.TIMELINE, "Each span of time over which a key's values stay the same");

    final ResultTable table;
    final String comment;

    Relation(ResultTable table, String comment) {
        this.table = table;
        this.comment = comment;
    }

    @Override
    public String toString() {
        return Words.of(this);
    }
}
