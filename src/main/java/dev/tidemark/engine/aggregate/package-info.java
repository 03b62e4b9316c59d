/** Exact aggregates that can be merged or retracted, and saved and restored. */
@NullMarked
package dev.tidemark.engine.aggregate;

import org.jspecify.annotations.NullMarked;
