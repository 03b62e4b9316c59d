/** Tidemark's Java API. This package alone is offered to other programs; those below it may change in any release. */
@NullMarked
package dev.tidemark;

import org.jspecify.annotations.NullMarked;
