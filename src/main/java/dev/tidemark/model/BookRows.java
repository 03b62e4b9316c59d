package dev.tidemark.model;

import java.util.List;

/**
 * One page of a pipeline's restatements or adjustments. Besides the columns of a diff, each row has {@code _old_run_id}
 * and {@code _new_run_id}, and {@code _is_comparable}, which says whether both those runs still have their results.
 *
 * @param keys the columns that say which window is meant
 */
public record BookRows(List<String> keys, List<DiffValue> values, QueryResult rows) {}
