package dev.tidemark.model;

import org.jspecify.annotations.Nullable;

/**
 * Where a source event has got to in one pipeline of a chain.
 *
 * @param rows the upstream's rows that hold the event, each time that they were given, with their outcomes
 * @param windows the windows that count those rows now; null if the pipeline has none
 */
public record Onward(Run run, QueryResult rows, @Nullable QueryResult windows) {}
