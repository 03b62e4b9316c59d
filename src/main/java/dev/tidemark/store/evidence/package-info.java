/** The SQL of evidence packs: reading their tables out of one database, and putting their inputs into another. */
@NullMarked
package dev.tidemark.store.evidence;

import org.jspecify.annotations.NullMarked;
