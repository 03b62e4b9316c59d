package dev.tidemark.model;

/**
 * How an input has changed since a run, and so what the next run will see differently.
 *
 * @param added the number of rows that the run has not replayed
 * @param voided the number of rows in the run's cut that have been voided since
 */
public record Backlog(String input, long added, long voided) {}
