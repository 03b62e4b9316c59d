/** The service: an HTTP API, pages, metrics and schedules in one process. */
@NullMarked
package dev.tidemark.server;

import org.jspecify.annotations.NullMarked;
