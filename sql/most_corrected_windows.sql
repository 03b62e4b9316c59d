-- Which windows were corrected most often, and how far off was their first figure?
--
-- Change the pipeline (hourly), its group (airport) and the aggregate (flights).
select window_start,
       airport,
       count(*) as corrections,
       (array_agg(_previous_flights order by _revision))[1] as first_published,
       (array_agg(flights order by _revision desc))[1] as last_published
from tm_hourly.corrections
group by window_start, window_end, airport
order by corrections desc, window_start, airport
limit 10;
