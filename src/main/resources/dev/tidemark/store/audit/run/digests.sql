-- Just enough of each event of the ${side} run to show whether it may have changed: a hash of its outcome and of the
-- versions that it looked up, and the last sliding window that was closed to it. Blocks that have a twin are left out.
${side}_digests as (
    select r._seq, r._row_id as row_id,
           ${digest} as digest,
           ${last_closed} as last_closed
    from runs, ${event_table} as r${join_replaced}
    where r._segment = any (runs.${side}_unshared_segments)${replaced_digests}
),
