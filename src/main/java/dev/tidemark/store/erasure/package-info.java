/** The SQL of an erasure: it selects rows, and changes inputs and the catalog. */
@NullMarked
package dev.tidemark.store.erasure;

import org.jspecify.annotations.NullMarked;
