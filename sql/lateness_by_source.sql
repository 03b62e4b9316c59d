-- Which source sends its rows late, and how late?
--
-- A row is behind when the watermark had already passed its event time. It is refused when its windows had closed.
-- Change the pipeline (hourly) and its stream's source column (airport).
with behind as (
    select e.airport as source, e._outcome, greatest(t._watermark_before - t._event_time, interval '0') as distance
    from tm_hourly.enriched as e
    join tm_hourly.trace as t using (_arrival_index)
)
select source,
       count(*) as rows,
       count(*) filter (where distance > interval '0') as behind,
       count(*) filter (where _outcome = 'late') as refused,
       percentile_disc(0.95) within group (order by distance) as p95_behind,
       max(distance) as most_behind
from behind
group by source
order by source;
