-- The ${side} run's windows, apart from those that it shares with the other run.
${side}_results as materialized (
    select ${key_names} as key_names, r._status as status,
           ${stored_columns}
    from runs, ${result_table} as r
    where r._segment = any (runs.${side}_unshared_segments)
      and (not runs.windows_only or r.window_end > runs.ends_after and r.window_end <= runs.ends_by)
),

${assignment}

-- An event contributes to each window that took it.
${side}_contributions as (
    select _seq, ${key_names} as key_names, distinct_values,
           ${assigned_columns}
    from runs, ${side}_assigned
    where not runs.windows_only or window_end > runs.ends_after and window_end <= runs.ends_by
),
