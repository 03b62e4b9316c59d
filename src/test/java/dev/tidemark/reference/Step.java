package dev.tidemark.reference;

/**
 * A row that reached the operator.
 *
 * @param row with its looked-up columns
 * @param before the watermark before it, if set
 */
record Step(long index, Row row, long time, Long before) {}
