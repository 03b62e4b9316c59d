-- Is every stored row accounted for?
--
-- Each row of the stream under its outcome in the current run, with a total. A row that is "not in this run" was
-- stored after the run's cut, or its load is voided.
-- Change the pipeline (hourly) and its stream (departures). Needs the right to read the stream.
with fates as (
    select coalesce(t._outcome, 'not in this run') as outcome
    from tidemark_in.departures as stored
    left join tm_hourly.trace as t using (_seq)
)
select coalesce(outcome, 'all stored rows') as outcome, count(*) as rows
from fates
group by rollup (fates.outcome)
order by grouping(fates.outcome), fates.outcome;
