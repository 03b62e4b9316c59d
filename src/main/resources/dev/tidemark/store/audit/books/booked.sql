-- The time after the last close is one more period, which the current run shows.
with periods as (
    select name, run_id, ends_after, ends_by from tidemark_store.periods where pipeline = ${pipeline}
    union all
    select null, tidemark_store.current_run(${pipeline}), coalesce(max(ends_by), '-infinity'), 'infinity'
    from tidemark_store.periods where pipeline = ${pipeline}
)
select p.name as _close, w._run_id,
       ${columns}
from periods as p
join ${schema}.windows_by_run as w on w._run_id = p.run_id and w.window_end > p.ends_after and w.window_end <= p.ends_by
-- The join implies this, but only a list of runs reaches into each branch of a union of layouts.
where w._run_id = any (array(select run_id from periods))
