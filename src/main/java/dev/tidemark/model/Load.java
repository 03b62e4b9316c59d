package dev.tidemark.model;

import org.jspecify.annotations.Nullable;

/** A stored load. */
public record Load(long id, String input, Origin origin, long rows, long quarantined, boolean isVoided) {
    /**
     * Where a load's rows came from.
     *
     * @param readWith the flags that would read a part of the file as the whole was read
     */
    public record Origin(
            String file,
            @Nullable String sheet,
            String format,
            String readWith,
            @Nullable String contentHash) {}
}
