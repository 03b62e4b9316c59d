-- With no operator, or with a sort, the ${side} run's results are its counted events themselves.
${side}_results as materialized (
    select ${key_names} as key_names, null::text as status, ${aliases}
    from ${side}_events
    where counted
),

-- Each event contributes its own row.
${side}_contributions as materialized (
    select _seq, ${key_names} as key_names, distinct_values, ${aliases}
    from ${side}_events
    where counted
),
