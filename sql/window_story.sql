-- What happened to one window?
--
-- Its events, refusals and publications, in the order that they happened.
-- Change the pipeline (hourly), its group (airport), the aggregate (flights), and the window in "wanted".
with wanted (window_start, window_end, airport) as (
    values (timestamptz '2013-04-01 00:00Z', timestamptz '2013-04-01 01:00Z', 'LGA')
)
select e._arrival_index, 'event ' || e._outcome as what, t._event_id, t._watermark_before as watermark, null as flights
from wanted as w
join tm_hourly.enriched as e
    on e.airport = w.airport and e._event_time >= w.window_start and e._event_time < w.window_end
join tm_hourly.trace as t using (_arrival_index)
union all
select _arrival_index, 'published ' || _kind, _event_id, _watermark, flights
from wanted
join tm_hourly.publications using (window_start, window_end, airport)
order by _arrival_index, what;
