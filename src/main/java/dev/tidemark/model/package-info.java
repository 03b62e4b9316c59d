/** The plain records that the store fills and the front ends show. None of them can reach the database. */
@NullMarked
package dev.tidemark.model;

import org.jspecify.annotations.NullMarked;
