-- The rows that the ${side} run took out, apart from those that both runs took out in the segments that they share.
${side}_replaced as materialized (
    select x._arrival_index, x._replaces_index
    from runs, ${replacement_table} as x
    where x._segment = any (runs.${side}_unshared_segments)
),
