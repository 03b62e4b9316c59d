package dev.tidemark.definition;

import org.jspecify.annotations.Nullable;

/**
 * A column, with the name and format that it has in input files.
 *
 * @param header its name in files
 * @param format a date pattern or an {@code epoch_} unit
 */
public record FileColumn(
        Column column, String header, @Nullable String format) {}
