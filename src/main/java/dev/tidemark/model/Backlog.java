package dev.tidemark.model;

/**
 * What the next run will see of an input that a run did not.
 *
 * @param added the rows that it has not replayed
 * @param voided the rows of its cut that have been voided since
 */
public record Backlog(String input, long added, long voided) {}
