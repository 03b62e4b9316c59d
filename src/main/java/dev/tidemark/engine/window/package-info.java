/** Windows: which ones a time belongs to, and when they publish, correct and close. */
@NullMarked
package dev.tidemark.engine.window;

import org.jspecify.annotations.NullMarked;
