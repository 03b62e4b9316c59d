
    -- A shared event can differ too, if a later row that is not shared has taken it out.
    union all
    select r._seq, r._row_id, 0, null
    from runs, ${event_table} as r
    join ${side}_replaced as later on later._replaces_index = r._arrival_index
    where r._segment = any (runs.${side}_segments) and r._segment <> all (runs.${side}_unshared_segments)
      and ${in_range}
