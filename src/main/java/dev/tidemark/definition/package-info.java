/** A checked, immutable definition: what {@code tidemark.yaml} says, with every name resolved and typed. */
@NullMarked
package dev.tidemark.definition;

import org.jspecify.annotations.NullMarked;
