/** All that knows PostgreSQL. This package holds connections, COPY and errors; those below it hold the tables. */
@NullMarked
package dev.tidemark.store;

import org.jspecify.annotations.NullMarked;
