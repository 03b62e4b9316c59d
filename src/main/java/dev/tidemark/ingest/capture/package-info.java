/** Captures: copies new rows from an existing PostgreSQL table or query into an input. */
@NullMarked
package dev.tidemark.ingest.capture;

import org.jspecify.annotations.NullMarked;
