/** Schedules, on db-scheduler: a row for each pipeline, which one server at a time picks when it is due. */
@NullMarked
package dev.tidemark.store.schedule;

import org.jspecify.annotations.NullMarked;
