/** Opens a database, upgrades it, and makes the tables, views and functions that a definition needs. */
@NullMarked
package dev.tidemark.store.schema;

import org.jspecify.annotations.NullMarked;
