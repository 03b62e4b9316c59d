-- The spans of the ${side} run's timeline, apart from those that it shares with the other run.
${side}_results as materialized (
    select ${key_names} as key_names, null::text as status,
           ${stored_columns}
    from runs, ${result_table} as r
    where r._segment = any (runs.${side}_unshared_segments)
),

-- A timeline has no events, so this has the usual columns and no rows.
${side}_contributions as materialized (
    select _seq, ${key_names} as key_names, distinct_values, ${aliases}
    from ${side}_events
),
