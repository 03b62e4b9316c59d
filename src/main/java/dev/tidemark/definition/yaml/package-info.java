/** Reads {@code tidemark.yaml} into a {@link dev.tidemark.definition.Definition}, reporting all its errors at once. */
@NullMarked
package dev.tidemark.definition.yaml;

import org.jspecify.annotations.NullMarked;
