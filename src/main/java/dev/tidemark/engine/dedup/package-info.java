/** De-duplication. A key is remembered as 127 bits of its SHA-256, so memory does not depend on the length of keys. */
@NullMarked
package dev.tidemark.engine.dedup;

import org.jspecify.annotations.NullMarked;
