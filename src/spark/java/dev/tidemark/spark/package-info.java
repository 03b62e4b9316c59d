/**
 * Runs a replay on a Spark cluster. This package only moves rows between the engine's steps. The steps are the same
 * code as in a local run, so the results are the same.
 */
@NullMarked
package dev.tidemark.spark;

import org.jspecify.annotations.NullMarked;
