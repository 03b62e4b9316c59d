/** Judges a run's checks, and words their findings. */
@NullMarked
package dev.tidemark.run.check;

import org.jspecify.annotations.NullMarked;
