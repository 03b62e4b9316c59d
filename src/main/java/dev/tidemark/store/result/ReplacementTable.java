package dev.tidemark.store.result;

import dev.tidemark.engine.event.Contribution;
import dev.tidemark.engine.event.Event;
import dev.tidemark.row.RowWriter;

/**
 * The table with one row for each event that took a standing row out. Stored events never change, so it is the later
 * event that says what it replaced. {@code trace} reads its {@code _replaces_index} here, and {@code latest} leaves out
 * the rows that are named here.
 *
 * <p>It is not an array in the blocks, because only a b-tree keeps {@code latest} quick when the planner has
 * underestimated a filter, and probes for each row.
 *
 * @param name the table's qualified name
 * @param hasUpstream whether the events are an upstream's rows, which can share an arrival index. A replaced row is
 *     then named by its stored {@code _seq}, and the events table has {@code _replaces_index} itself.
 */
record ReplacementTable(String name, boolean hasUpstream) {
    private static final int FIELDS = 3;

    String create() {
        return """
                create table %1$s (_arrival_index bigint, _replaces_index bigint, _segment integer%2$s);
                create index on %1$s (_replaces_index)""".formatted(name, hasUpstream ? "" : ", primary key (_segment, _arrival_index)")
                + (hasUpstream
                        ? "; alter table %1$s replica identity full; create index on %1$s using brin (_segment)"
                                .formatted(name)
                        : "");
    }

    String copyTarget() {
        return name + " (_arrival_index, _replaces_index, _segment)";
    }

    static void write(Event event, Contribution removed, int segment, RowWriter out) {
        out.putShort(FIELDS);
        out.writeLong(event.index());
        out.writeLong(removed.ordinal());
        out.writeInt(segment);
    }

    /** Joins the replacement that the stored event {@code r} made, as {@code x}. */
    String joinOwn(String arrivalIndex) {
        return " left join " + name + " as x on x._segment = r._segment and x._arrival_index = " + arrivalIndex;
    }

    /** The FROM and WHERE of the replacement with which a run took an event out, as {@code x}. */
    String replacementOf(String arrivalIndex, String runId) {
        return inRun(runId) + " and x._replaces_index = " + arrivalIndex;
    }

    String inRun(String runId) {
        return " from " + name
                + " as x join tidemark_store.segments_by_run as own on own.segment_id = x._segment where own.run_id = "
                + runId;
    }

    /** The condition that the run {@code s} has not replaced an event. */
    String stands(String arrivalIndex) {
        return "not exists (select" + replacementOf(arrivalIndex, "s.run_id") + ")";
    }
}
