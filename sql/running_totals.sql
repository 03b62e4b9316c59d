-- Each window with its group's total so far, and with the total of the 24 hours that it ends.
--
-- The second frame goes by time and not by rows, so windows that do not exist count as 0.
-- Change the pipeline (hourly), its group (airport) and its aggregate (flights), which must be a count or a sum.
select window_start, airport, flights,
       sum(flights) over by_time as so_far,
       sum(flights) over (by_time range interval '23 hours' preceding) as last_24_hours
from tm_hourly.windows
window by_time as (partition by airport order by window_start)
order by window_start, airport;
