package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiFunction;

/**
 * Makes {@code trace_between} and {@code enriched_between}. The views start from the input, which knows no arrival
 * index, so a filter on that column scans it. These functions first ask the results which {@code _seq} the range covers.
 */
final class RangeFunctions {
    /**
     * The planner takes a block's first and last index to be unrelated, so it expects many blocks and would scan them all.
     * Scans are therefore off until the bounds are known. After that, a long range needs them.
     */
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
            comment on function %1$s_between(bigint, bigint, integer) is %3$s;
            create or replace function %1$s_between(first_index bigint, last_index bigint, run text)
                returns setof %1$s
                language sql stable security definer
                set search_path = pg_catalog, pg_temp
                as %4$s""";

    private static final String BODY = """
            #variable_conflict use_variable
            declare
                _run integer := tidemark_store.readable_run(%s, %s, run);
                %s
            begin
                %s
                perform set_config('enable_seqscan', 'on', true);
                return query select %s from (%s) as v
                    where v._run_id = _run and v._arrival_index between first_index and last_index
                    order by v._arrival_index;
            end""";

    /** Each table has its own bounds. Events that arrived out of order span the input, but are not in blocks. */
    private static final String BOUNDS = """
            select min(r.low), max(r.high) into _low%1$d, _high%1$d
            from (%2$s) as r
            where r._segment in (select s.segment_id from tidemark_store.segments_by_run as s where s.run_id = _run);""";

    private RangeFunctions() {}

    /**
     * The statements that make the function of a relation, from the layouts that have it and its view's columns.
     *
     * @param branch gives the SELECT that the {@code _by_run} view has for a source
     */
    static String create(
            String pipeline,
            Relation relation,
            List<Layout> layouts,
            List<ResultColumn> columns,
            BiFunction<Layout, RowSource, String> branch) {
        StringJoiner variables = new StringJoiner(" ");
        StringJoiner bounds = new StringJoiner("\n");
        StringJoiner union = new StringJoiner(" union all ");
        int count = 0;
        for (Layout layout : layouts) {
            for (EventRows.Part part : layout.events().parts(relation, "first_index", "last_index")) {
                int number = ++count;
                variables.add("_low%1$d bigint; _high%1$d bigint;".formatted(number));
                bounds.add(BOUNDS.formatted(number, part.seqBounds()));
                String within = part.within().formatted("_low" + number, "_high" + number);
                part.sources().forEach(source -> union.add(branch.apply(layout, source.and(within))));
            }
        }
        String view = ResultViews.schema(pipeline) + "." + relation;
        String body = BODY.formatted(
                Sql.literal(pipeline),
                Sql.literal(relation.toString()),
                variables,
                bounds,
                columns.stream().map(column -> "v." + Sql.name(column.name())).collect(joining(", ")),
                union);
        return FUNCTION.formatted(
                view,
                Sql.literal(body),
                Sql.literal("The rows of " + relation + " from one arrival index to another, in the current run or"
                        + " in the given one"),
                Sql.literal("select * from " + view + "_between(first_index, last_index, tidemark.run_id("
                        + Sql.literal(pipeline) + ", run))"));
    }
}
