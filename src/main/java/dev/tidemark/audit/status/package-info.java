/** Where pipelines stand, and what is wrong with them. Every front end shows what is decided here. */
@NullMarked
package dev.tidemark.audit.status;

import org.jspecify.annotations.NullMarked;
