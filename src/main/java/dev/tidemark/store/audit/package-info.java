/** The SQL behind the audit: each pipeline's diff functions, and the queries that read a run back. */
@NullMarked
package dev.tidemark.store.audit;

import org.jspecify.annotations.NullMarked;
