/** The catalog: definitions, loads, runs and segments, through jOOQ's generated classes. */
@NullMarked
package dev.tidemark.store.catalog;

import org.jspecify.annotations.NullMarked;
