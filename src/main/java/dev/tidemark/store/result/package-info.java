/** Results: the tables that hold segments, the views that users read, and the hashes behind fingerprints. */
@NullMarked
package dev.tidemark.store.result;

import org.jspecify.annotations.NullMarked;
