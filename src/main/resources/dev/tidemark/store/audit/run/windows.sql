-- The ${side} run's windows, apart from those that it shares with the other run.
${side}_results as materialized (
    select ${key_names} as key_names,
           ${stored_columns}
    from runs, ${result_table} as r
    where r._segment = any (runs.${side}_unshared_segments)
),

${assignment}

-- An event contributes to each window that took it.
${side}_contributions as materialized (
    select _seq, ${key_names} as key_names, distinct_values,
           ${assigned_columns}
    from ${side}_assigned
),
