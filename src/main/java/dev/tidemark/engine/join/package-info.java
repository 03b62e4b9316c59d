/** The stream-stream join. */
@NullMarked
package dev.tidemark.engine.join;

import org.jspecify.annotations.NullMarked;
