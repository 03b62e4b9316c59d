package dev.tidemark.model;

import org.jspecify.annotations.Nullable;

/**
 * One thing that a role may do.
 *
 * @param name the pipeline that it reads, or the input that it writes; null if it reads every pipeline
 */
public record Grant(String role, boolean writes, @Nullable String name) {
    public String access() {
        return writes ? "write" : "read";
    }
}
