package dev.tidemark.definition;

import org.jspecify.annotations.Nullable;

/**
 * How files write a column.
 *
 * @param header its name in files
 * @param format a date pattern or an {@code epoch_} unit
 */
public record FileColumn(
        Column column, String header, @Nullable String format) {}
