/** The feed: the rows that a pipeline gives to those that read it, and the rises of its watermark. */
@NullMarked
package dev.tidemark.engine.feed;

import org.jspecify.annotations.NullMarked;
