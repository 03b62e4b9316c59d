-- The ${side} run reads another pipeline, whose rows have no _seq. Their key stands in for it, as a negative hash unless
-- it is a source event's _seq. Each row that the runs do not share is a candidate, and so is each that it took out.
${side}_digests as (
    select distinct ${identity} as _seq, null::tid as row_id, ${digest}::bigint as digest, null::timestamptz as last_closed
    from runs
    cross join ${event_table} as r${join_replaced}
    where r._segment = any (runs.${side}_segments)
      and (r._segment = any (runs.${side}_unshared_segments) or ${replaced_by} = any (runs.${side}_unshared_segments))
),
