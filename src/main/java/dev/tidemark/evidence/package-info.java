/** Writes evidence packs, and verifies them by replaying them. */
@NullMarked
package dev.tidemark.evidence;

import org.jspecify.annotations.NullMarked;
