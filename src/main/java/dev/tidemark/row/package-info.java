/** The one encoding of values: PostgreSQL's binary COPY format. Rows travel in it, saved state is written in it, and keys and fingerprints are taken over its canonical form, so most values are copied and never decoded. */
@NullMarked
package dev.tidemark.row;

import org.jspecify.annotations.NullMarked;
