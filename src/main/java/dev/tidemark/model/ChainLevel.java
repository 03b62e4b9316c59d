package dev.tidemark.model;

import java.util.List;

/**
 * The rows of one pipeline of a chain that lie behind a difference, or behind a window, in a pipeline that reads it.
 *
 * @param runs the run that was read; in a diff, the old and the new
 * @param keys the columns of {@code rows} that say which of this pipeline's results a row is part of
 * @param values the aggregates in which the rows have a share. In a diff, each has an old and a new column.
 */
public record ChainLevel(List<Run> runs, List<String> keys, List<DiffValue> values, QueryResult rows) {
    public String pipeline() {
        return runs.get(0).pipeline();
    }
}
