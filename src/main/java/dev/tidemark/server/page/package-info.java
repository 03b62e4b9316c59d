/** The pages: each is a record that is read from the database, and a template in {@code src/main/jte}. */
@NullMarked
package dev.tidemark.server.page;

import org.jspecify.annotations.NullMarked;
