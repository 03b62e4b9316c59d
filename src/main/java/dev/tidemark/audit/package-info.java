/** Answers about stored runs, as values: verify, diff, explain, status, tune and export. */
@NullMarked
package dev.tidemark.audit;

import org.jspecify.annotations.NullMarked;
