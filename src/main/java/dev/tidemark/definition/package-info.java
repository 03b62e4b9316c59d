/** The parts that a definition is made of: inputs, columns, lookups, aggregates and checks. */
@NullMarked
package dev.tidemark.definition;

import org.jspecify.annotations.NullMarked;
