/** The embedded PostgreSQL: a real, durable server that runs while a command uses it. */
@NullMarked
package dev.tidemark.store.embedded;

import org.jspecify.annotations.NullMarked;
