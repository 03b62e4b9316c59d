/** Erases personal data, and rebuilds the runs that had read it. */
@NullMarked
package dev.tidemark.erasure;

import org.jspecify.annotations.NullMarked;
