package dev.tidemark.model;

/**
 * A row of {@code rejects}.
 *
 * @param row its columns and, where the pipeline has windows, the event's groups
 * @param isPartial whether other windows took the event
 * @param isByOwnWindow false if no window refused it, or one that holds the row that it would replace
 */
public record Refusal(QueryResult.Row row, boolean isPartial, boolean isByOwnWindow) {
    /** What is shown in place of the reason, for an event that only some of its windows refused. */
    public static final String PARTLY_LATE = "partly late";
}
