/** Reads the tables that inputs are captured from, and stores what is new in them. */
@NullMarked
package dev.tidemark.store.capture;

import org.jspecify.annotations.NullMarked;
