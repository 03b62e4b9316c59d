-- The ${side} run's matches, apart from those that it shares with the other run. A match is stored with its partner's
-- arrival index, which shifts when a load is voided, so it is compared by the partner's _seq.
${side}_results as materialized (
    select ${key_names} as key_names, null::text as status,
           ${stored_columns}
    from runs
    cross join ${result_table} as r
    left join ${input_table} as i on i._seq = r._seq
    left join ${event_table} as partner
        on partner._arrival_index = r._right_index and partner._segment = any (runs.${side}_segments)
    where r._segment = any (runs.${side}_unshared_segments)
),

-- Both events contribute to their match. Each also contributes to the outer row that the other would have without it:
-- when right event 7 arrives for left event 3, it is 7 that explains why the row (3, NULL) is gone.
${side}_contributions as materialized (
    select ${left_seq} as _seq, key_names, null::jsonb as distinct_values, ${aliases}
    from ${side}_results
    where ${left_seq} in (select _seq from ${side}_events)
    union all
    select ${right_seq}, key_names, null, ${aliases}
    from ${side}_results
    where ${right_seq} in (select _seq from ${side}_events)
    union all
    select ${right_seq}, key_names, null,
           ${left_outer_row}
    from ${side}_results
    where ${right_seq} in (select _seq from ${side}_events) and ${left_seq} is not null
    union all
    select ${left_seq}, key_names, null,
           ${right_outer_row}
    from ${side}_results
    where ${left_seq} in (select _seq from ${side}_events) and ${right_seq} is not null
),
