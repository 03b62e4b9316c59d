/** Drafts a definition from the user's own files and tables. */
@NullMarked
package dev.tidemark.ingest.draft;

import org.jspecify.annotations.NullMarked;
