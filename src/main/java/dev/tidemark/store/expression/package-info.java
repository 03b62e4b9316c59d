/** {@code derive}, {@code where} and {@code require}: checked and evaluated by PostgreSQL. */
@NullMarked
package dev.tidemark.store.expression;

import org.jspecify.annotations.NullMarked;
