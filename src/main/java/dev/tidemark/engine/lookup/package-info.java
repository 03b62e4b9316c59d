/** Dimensions in memory: as-of lookups, and timelines. */
@NullMarked
package dev.tidemark.engine.lookup;

import org.jspecify.annotations.NullMarked;
