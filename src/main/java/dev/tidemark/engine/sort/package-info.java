/** Event-time order. */
@NullMarked
package dev.tidemark.engine.sort;

import org.jspecify.annotations.NullMarked;
