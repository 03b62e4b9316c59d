package dev.tidemark.plan;

import java.util.OptionalLong;

/**
 * How an operator treats a row that the watermark has passed.
 *
 * @param allowed the {@code late.allowed} setting, in microseconds; empty if the operator has no such setting
 * @param detail what {@code rejects._detail} says of a late row
 * @param explanation what {@code explain} says of it
 */
public record LatePolicy(OptionalLong allowed, String detail, String explanation) {}
