-- The rows that each wanted row was made from, as they stood at the arrival index as_of: itself, or a pair's two
-- events. The members are materialized, or the planner may read all the events once for each of them.
with members as materialized (
    select key, as_of, unnest(array[${members}]) as member from (${wanted}) as wanted
)
select w.key as _key, ${columns}
from (${events}) as e
join members as w on w.member = ${member}
where ${counted_then}
