/** Evaluates a run's data-quality checks, and describes their results. */
@NullMarked
package dev.tidemark.run.check;

import org.jspecify.annotations.NullMarked;
