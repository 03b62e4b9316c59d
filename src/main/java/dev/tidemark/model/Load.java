package dev.tidemark.model;

import org.jspecify.annotations.Nullable;

/** A stored load. */
public record Load(long id, String input, Origin origin, long rows, long quarantined, boolean isVoided) {
    /**
     * Where a load's rows came from.
     *
     * @param readWith the flags for the decimal mark and date order that the load used, such as
     *     {@code --date-order dmy}; with them, an excerpt of the file is parsed as the whole file was
     */
    public record Origin(
            String file,
            @Nullable String sheet,
            String format,
            String readWith,
            @Nullable String contentHash) {}
}
