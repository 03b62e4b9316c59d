package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import java.util.List;

/**
 * Makes {@code trace_between} and {@code enriched_between}. The views start from the input, which knows no arrival
 * index, so a filter on that column scans it. These functions first ask the results which {@code _seq} the range covers.
 */
final class RangeFunctions {
    /** The planner takes a block's first and last index to be unrelated, so it expects many blocks and would scan them all. */
    private static final String FUNCTION = """
            create or replace function %1$s_between(first_index bigint, last_index bigint, run integer default null)
                returns setof %1$s
                language plpgsql stable security definer
                set search_path = pg_catalog, pg_temp
                set jit = off
                set enable_seqscan = off
                set max_parallel_workers_per_gather = 0
                set plan_cache_mode = force_custom_plan
            as %2$s;
            comment on function %1$s_between is %3$s""";

    private static final String BODY = """
            #variable_conflict use_variable
            declare
                _run  integer := tidemark_store.readable_run(%1$s, %2$s, run);
                _low  bigint;
                _high bigint;
            begin
                select min(r.low), max(r.high) into _low, _high
                from (%3$s) as r
                where r._segment in (select s.segment_id from tidemark_store.segments_by_run as s where s.run_id = _run);
                return query select %4$s from %5$s_by_run as v
                    where v._run_id = _run and v._seq between _low and _high
                      and v._arrival_index between first_index and last_index
                    order by v._arrival_index;
            end""";

    private RangeFunctions() {}

    /** The statements that make the function of a relation, from the layouts that have it and its view's columns. */
    static String create(String pipeline, Relation relation, List<Layout> layouts, List<ResultColumn> columns) {
        String view = ResultViews.schema(pipeline) + "." + relation;
        String body = BODY.formatted(
                Sql.literal(pipeline),
                Sql.literal(relation.toString()),
                layouts.stream()
                        .map(layout -> layout.events().seqBounds("first_index", "last_index"))
                        .collect(joining(" union all ")),
                columns.stream().map(column -> "v." + Sql.name(column.name())).collect(joining(", ")),
                view);
        return FUNCTION.formatted(
                view,
                Sql.literal(body),
                Sql.literal("The rows of " + relation + " from one arrival index to another, in the current run or"
                        + " in the given one"));
    }
}
