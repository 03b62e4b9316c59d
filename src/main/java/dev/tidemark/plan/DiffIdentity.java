package dev.tidemark.plan;

import java.util.List;

/**
 * What {@code diff} compares between two runs.
 *
 * @param keys the columns that make a row the same row in both runs
 * @param values the columns that may differ in it
 */
public record DiffIdentity(Relation relation, List<ResultColumn> keys, List<ResultColumn> values) {
    /** For operators whose results are the events themselves, which their {@code _seq} identifies. */
    static DiffIdentity ofEvents(Plan plan) {
        return new DiffIdentity(
                Relation.ENRICHED,
                plan.columns(Relation.ENRICHED, List.of(Role.SEQ)),
                plan.columns(Relation.ENRICHED, List.of(Role.INPUT, Role.COMPUTED)));
    }

    /** For an upstream's rows, which have no {@code _seq}. */
    DiffIdentity keyedBy(List<ResultColumn> key) {
        return new DiffIdentity(
                relation,
                key,
                values.stream().filter(value -> !key.contains(value)).toList());
    }
}
