/** The replay. It is pure: rows in, results out, with no database, clock, thread or file of its own. */
@NullMarked
package dev.tidemark.engine;

import org.jspecify.annotations.NullMarked;
