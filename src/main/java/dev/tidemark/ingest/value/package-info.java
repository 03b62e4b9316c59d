/** Reads one cell as a value of its column's type. */
@NullMarked
package dev.tidemark.ingest.value;

import org.jspecify.annotations.NullMarked;
