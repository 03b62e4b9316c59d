/** Checks, which PostgreSQL evaluates over a run's results before anyone else can see them. */
@NullMarked
package dev.tidemark.store.check;

import org.jspecify.annotations.NullMarked;
