-- The ${side} run's events in full: what became of each, what its lookups found, and what it gives to the result.
${side}_events as materialized (
    select r._seq, r._event_id, r._event_time,
           ${stream} as stream,
           ${outcome} as outcome,
           ${reached_operator} as reached_operator,
           ${counted} as counted,
           -- The sliding windows that end by this time had closed when the event arrived.
           ${closed_until} as closed_until,
           -- The event gives a count_distinct no figure to show, but the count can change with these values.
           ${distinct_values} as distinct_values,
           ${columns}
    from runs
    cross join ${event_table} as r
${join_input}
    where case when runs.candidates_suffice then r.ctid = any (array(select ${side}_row_id from candidates))
               else r._segment = any (runs.${side}_segments) end
),
