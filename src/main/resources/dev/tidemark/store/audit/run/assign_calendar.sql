-- The bounds of the ${side} run's calendar windows. They are read and not computed, because the server's time-zone
-- data may differ from the data that made them.
${side}_bounds as not materialized (
    select window_start, window_end
    from runs, ${result_table} as r
    where r._segment = any (runs.${side}_segments)
),

-- Each counted event, with the last window that starts at or before its time.
${side}_assigned as (
    select *,
           (array(select distinct window_start from ${side}_bounds order by 1))[window_number] as window_start,
           (array(select distinct window_end from ${side}_bounds order by 1))[window_number] as window_end
    from (select *, width_bucket(_event_time, array(select distinct window_start from ${side}_bounds order by 1))
                        as window_number
          from ${side}_events
          where counted) as numbered
),
