/** The SQL of a throwaway database: filling it, comparing its results, and emptying it again. */
@NullMarked
package dev.tidemark.store.rehearsal;

import org.jspecify.annotations.NullMarked;
