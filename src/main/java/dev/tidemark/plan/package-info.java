/** What {@code apply} compiles: each pipeline with its operator, and the plan of its results. */
@NullMarked
package dev.tidemark.plan;

import org.jspecify.annotations.NullMarked;
