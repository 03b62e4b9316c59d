-- The ${side} run's blocks, if two with the same outcomes and versions would have the same digests.
${side}_blocks as (
    select r.ctid as row_id, r._block,
           ${compared}
    from runs, ${block_table} as r
    where r._segment = any (runs.${side}_unshared_segments) and ${can_pair}
),
