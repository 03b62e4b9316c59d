package dev.tidemark.definition;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The units of a number column.
 *
 * @param stored the unit to which every number is converted
 * @param assumed the unit of a number whose source names none; null if that was not declared
 * @param namedIn where a source names each row's unit
 */
public record UnitSettings(Unit stored, @Nullable Unit assumed, List<FieldPath> namedIn) {}
