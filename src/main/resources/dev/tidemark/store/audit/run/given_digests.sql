-- The ${side} run reads another pipeline, whose rows have no _seq. Their key stands in for it, as a negative hash
-- unless it is a source event's _seq. The candidates are the rows that the runs do not share, and those that these took
-- out. The first column of their key later narrows the search for their other revisions.
${side}_taken_out as materialized (
    select later._replaces_index as _seq
    from runs, ${replacement_table} as later
    where later._segment = any (runs.old_unshared_segments || runs.new_unshared_segments)
),

${side}_touched as materialized (
    select ${identity} as identity, ${first_key} as first_key
    from runs, ${event_table} as r
    where r._segment = any (runs.old_unshared_segments || runs.new_unshared_segments)
    union
    select ${identity}, ${first_key}
    from runs, ${event_table} as r
    where r._segment = any (runs.${side}_segments) and r._seq in (select _seq from ${side}_taken_out)
      and r._seq between (select min(_seq) from ${side}_taken_out) and (select max(_seq) from ${side}_taken_out)
),

${side}_digests as (
    select distinct identity as _seq, null::tid as row_id, ${digest}::bigint as digest, null::timestamptz as last_closed
    from ${side}_touched
),
