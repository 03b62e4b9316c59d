/** Streams whose rows change: which row stands for each id, and what each new row takes out and puts in. */
@NullMarked
package dev.tidemark.engine.change;

import org.jspecify.annotations.NullMarked;
