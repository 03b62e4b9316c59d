/** A run's life: its cut, the threads and channels around the engine, checkpoints, and promotion. */
@NullMarked
package dev.tidemark.run;

import org.jspecify.annotations.NullMarked;
