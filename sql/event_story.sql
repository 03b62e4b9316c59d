-- What happened to one event?
--
-- Its outcome, the watermark that it met, the version that it looked up, and each window that refused it.
-- Change the pipeline (hourly), the dimension (weather) and the id. Needs the right to read the dimension.
select t._arrival_index, t._outcome, t._event_time, t._watermark_before,
       version.observed_at, version.visibility, r.window_start as refused_by_window, r._detail
from tm_hourly.trace as t
-- Written as a subquery, this finds the one row by its _seq. A plain join would read the whole view.
left join lateral (select _weather_seq from tm_hourly.enriched where _seq = t._seq limit 1) as e on true
left join tidemark_in.weather as version on version._seq = e._weather_seq
left join tm_hourly.rejects as r using (_arrival_index)
where t._event_id = 'AA1613-JFK-0331'
order by _arrival_index, refused_by_window;
