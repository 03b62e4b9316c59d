package dev.tidemark.definition;

import org.jspecify.annotations.Nullable;

/**
 * Says that a stream's rows change: a later row with the same id takes the place of the earlier one.
 *
 * @param version the column that orders the rows of one id; without it, the last to arrive is the newest
 * @param deleted the column that is true in a row which says that its id is gone
 */
public record Changes(
        Column id, @Nullable Column version, @Nullable Column deleted) {}
