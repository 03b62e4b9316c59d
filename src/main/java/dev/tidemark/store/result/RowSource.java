package dev.tidemark.store.result;

import dev.tidemark.plan.ResultColumn;
import java.util.function.Function;

/**
 * The parts of one SELECT that gives some of a relation's rows.
 *
 * @param tables the stored rows as {@code r}, with what they cannot be read without
 * @param joins the joins that add more columns
 * @param value gives the SQL for a column
 */
record RowSource(String tables, String joins, String condition, Function<ResultColumn, String> value) {
    RowSource and(String also) {
        return new RowSource(tables, joins, condition + " and " + also, value);
    }

    /** The FROM and WHERE of the rows, each with a run that shows it, as {@code s}. */
    String from() {
        return " from " + tables + " join tidemark_store.segments_by_run as s on s.segment_id = r._segment" + joins
                + " where " + condition;
    }
}
