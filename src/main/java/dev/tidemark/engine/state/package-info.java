/** Keyed state that can be larger than the heap, and the log through which it reaches a checkpoint. */
@NullMarked
package dev.tidemark.engine.state;

import org.jspecify.annotations.NullMarked;
