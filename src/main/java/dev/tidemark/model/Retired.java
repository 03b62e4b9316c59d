package dev.tidemark.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline that the applied definition no longer has. Its views stay, and go stale.
 *
 * @param since when the first definition without it was applied
 * @param current the run that its views still show, if it had one
 */
public record Retired(
        String pipeline, Instant since, @Nullable Run current) {}
