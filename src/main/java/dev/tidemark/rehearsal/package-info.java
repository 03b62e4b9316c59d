/** Tries a definition in a throwaway database: on a copy of the stored rows, or on those of its tests. */
@NullMarked
package dev.tidemark.rehearsal;

import org.jspecify.annotations.NullMarked;
