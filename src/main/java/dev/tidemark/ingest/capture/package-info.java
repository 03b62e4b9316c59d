/** Brings in what is new in the tables and queries that inputs name. */
@NullMarked
package dev.tidemark.ingest.capture;

import org.jspecify.annotations.NullMarked;
