-- The ${side} run's events in full: what became of each, what its lookups found, and what it gives to the result.
-- Under one definition, only the candidates are read.
${side}_events as materialized (
    select r._seq,
           ${event_id} as _event_id,
           ${event_time} as _event_time,
           ${stream} as stream,
           ${outcome} as outcome,
           ${reached_operator} as reached_operator,
           ${counted} and not ${replaced} as counted,
           -- Where rows change: whether a later row took this one out, and its own index if it took out an earlier one.
           ${replaced} as replaced,
           ${replacing_index} as replacing_index,
           -- These three are for the rows of an upstream: see given_rows.sql.
           null::bigint as given, null::jsonb as upstream_key, null::bigint as counted_index,
           -- The sliding windows that end by this time had closed when the event arrived.
           ${closed_until} as closed_until,
           -- The event gives a count_distinct no figure to show, but the count can change with these values.
           -- So can an aggregate that goes by time, if clock offsets are restated.
           ${distinct_values} as distinct_values,
           ${columns}
    from runs
    cross join ${event_table} as r${join_replaced}
${joins}
    where r._segment = any (runs.${side}_segments) and ${is_near_differences}
),

-- Where rows change: whether each id has a standing row in the ${side} run, or was last taken out by a deletion.
${side}_ids as (
    select _event_id, bool_or(counted) as stands,
           max(replacing_index) = max(replacing_index) filter (where outcome = 'cancelled') as last_cancelled
    from ${side}_events
    where ${follows_changes}
    group by _event_id
),
