/** What programs read, the same from the command line and from the HTTP API. */
@NullMarked
package dev.tidemark.json;

import org.jspecify.annotations.NullMarked;
