/** The wording that the command line and the pages share. */
@NullMarked
package dev.tidemark.text;

import org.jspecify.annotations.NullMarked;
