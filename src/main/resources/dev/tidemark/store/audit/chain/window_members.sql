-- The rows that each wanted window held in the revision that it published at the arrival index as_of. A row that changed
-- no value published nothing, so a revision stands for all the rows up to the next one.
--
-- Time is cut into buckets as long as the longest window, so that a hash join on the bucket and the group finds the few
-- windows that can hold a row.
with asked as materialized (
    select key, as_of, key - 'window_start' - 'window_end' as groups,
           (key ->> 'window_start')::timestamptz as window_start, (key ->> 'window_end')::timestamptz as window_end
    from (${wanted}) as wanted
), span as materialized (
    select min(window_start) as first, max(window_end) as last, max(window_end - window_start) as width from asked
), bounds as materialized (
    select w.key, ${stands_until} as as_of, w.groups, w.window_start, w.window_end
    from asked as w
    left join (select *${publications}
               and window_start between (select first from span) and (select last from span)) as later
        on (later.window_start, later.window_end) = (w.window_start, w.window_end) and ${later_groups} = w.groups
       and later._arrival_index > w.as_of
    group by w.key, w.as_of, w.groups, w.window_start, w.window_end
), buckets as materialized (
    select distinct bounds.*, date_bin(width, instant, first) as bucket
    from bounds, span, unnest(array[window_start, window_end - interval '1 us']) as instant
)
select w.key as _key, ${columns}
from (${events}) as e
join buckets as w
    on w.bucket = date_bin((select width from span), e._event_time, (select first from span)) and w.groups = ${groups}
where e._event_time >= (select first from span) and e._event_time < (select last from span)
  and ${holds}
  and ${counted_then}
