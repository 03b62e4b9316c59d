/** Turns files and tables into typed rows, and stores them. */
@NullMarked
package dev.tidemark.ingest;

import org.jspecify.annotations.NullMarked;
