/** Reads and checks {@code tidemark.yaml}, and reports each problem with its line. */
@NullMarked
package dev.tidemark.yaml;

import org.jspecify.annotations.NullMarked;
