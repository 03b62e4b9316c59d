/** Reads files of each format as rows of named cells. */
@NullMarked
package dev.tidemark.ingest.file;

import org.jspecify.annotations.NullMarked;
