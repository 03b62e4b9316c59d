/**
 * Encodes values in PostgreSQL's binary COPY format. The same format is used for rows, for saved state and, in a
 * canonical form, for keys and fingerprints. Most values can therefore be copied without being decoded.
 */
@NullMarked
package dev.tidemark.row;

import org.jspecify.annotations.NullMarked;
