-- Causes take far longer to find than differences, so they come from a second call, which returns the same rows in the
-- same order. PostgreSQL leaves that call out of any query that does not read _causes.
select p.name as _close, p.run_id as _closed_run_id,
       ${columns}
from tidemark_store.periods as p
cross join lateral ${without_causes} with ordinality as d
left join (select distinct on (p.name, d.ordinality) p.name, d.ordinality, (d.difference)._causes
           from tidemark_store.periods as p
           cross join lateral ${with_causes} with ordinality as d
           where p.pipeline = ${pipeline}) as c on c.name = p.name and c.ordinality = d.ordinality
where p.pipeline = ${pipeline}
