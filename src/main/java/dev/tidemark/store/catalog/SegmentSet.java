package dev.tidemark.store.catalog;

import dev.tidemark.model.Run;

/**
 * The segments of one run's results.
 *
 * @param query SQL for their ids
 */
public record SegmentSet(String query) {
    /** Those that the catalog lists for a complete run. */
    public static SegmentSet shownBy(Run run) {
        return new SegmentSet("select segment_id from tidemark_store.segments_by_run where run_id = " + run.id());
    }

    /** A tail and its ancestors, which need not be listed yet. */
    public static SegmentSet endingAt(int tailId) {
        return new SegmentSet("""
                with recursive chain (segment_id) as (
                    select %s
                    union all
                    select (select parent_id from tidemark_store.segments where segment_id = chain.segment_id)
                    from chain where segment_id is not null)
                select segment_id from chain where segment_id is not null""".formatted(String.valueOf(tailId)));
    }
}
