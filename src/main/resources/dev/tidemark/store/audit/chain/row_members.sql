-- The rows that each wanted row was made from, as they stood at the arrival index as_of: itself, or a pair's two events.
select w.key as _key, ${columns}
from (${events}) as e
join (select key, as_of, member from (${wanted}) as wanted, unnest(array[${members}]) as member) as w
    on w.member = ${member}
where ${counted_then}
