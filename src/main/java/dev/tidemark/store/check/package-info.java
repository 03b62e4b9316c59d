/** The queries that measure a run for its checks. */
@NullMarked
package dev.tidemark.store.check;

import org.jspecify.annotations.NullMarked;
