/** Event times and the watermark. They depend on no later step, so they are computed first. */
@NullMarked
package dev.tidemark.engine.watermark;

import org.jspecify.annotations.NullMarked;
