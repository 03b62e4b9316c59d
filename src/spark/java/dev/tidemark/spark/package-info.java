/** Spreads a replay over a Spark cluster. It moves rows between the engine's steps, and decides nothing about them. */
@NullMarked
package dev.tidemark.spark;

import org.jspecify.annotations.NullMarked;
