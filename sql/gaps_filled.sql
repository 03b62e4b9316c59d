-- Every window of every group, with 0 where there were no events.
--
-- A window exists only once it has a row. This lists all those from the first to the last, for each group that has any.
-- Change the pipeline (hourly), its window's size, its group (airport) and its aggregate (flights).
-- For calendar windows, step in their zone: make the series from "window_start at time zone 'Europe/Berlin'", and convert
-- each step back in the same way.
with starts as (
    select generate_series(min(window_start), max(window_start), interval '1 hour') as window_start
    from tm_hourly.windows
), groups as (
    select distinct airport from tm_hourly.windows
)
select s.window_start, g.airport, coalesce(w.flights, 0) as flights
from starts as s
cross join groups as g
-- Arrays of NULL are equal, so a NULL group finds its windows too.
left join tm_hourly.windows as w on w.window_start = s.window_start and array[w.airport] = array[g.airport]
order by s.window_start, g.airport;
