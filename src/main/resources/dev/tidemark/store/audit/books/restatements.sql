select p.run_id as _run_id, p.previous_run_id as _previous_run_id, s.previous_status as _previous_status,
       p.promoted_at as _promoted_at,
       ${columns}
from tidemark_store.restatements as s
join tidemark_store.promotions as p using (promotion_id)
join tidemark_store.runs as r on r.run_id = p.run_id
where r.pipeline = ${pipeline}
