-- What had been published by a given arrival time?
--
-- Each window's last revision among those that rows arriving by then had caused. This is history within the current
-- run: a restated dimension rewrites it. For what an older run said, read windows_by_run.
-- Change the time, the pipeline (hourly), its stream (departures), its group (airport) and its aggregates.
-- Needs the right to read the stream.
with asked as (
    select timestamptz '2013-03-08T18:00:00Z' as arrived_by
), reached as (
    select max(_arrival_index) as arrival_index
    from tm_hourly.trace
    join tidemark_in.departures using (_seq)
    where _arrived_at <= (select arrived_by from asked)
), latest as (
    select distinct on (window_start, window_end, airport) *
    from tm_hourly.publications
    where _arrival_index <= (select arrival_index from reached)
    order by window_start, window_end, airport, _revision desc
)
select window_start, airport, flights, _revision
from latest
where _kind <> 'retraction'
order by window_start desc, airport;
