alter table tidemark_store.runs add is_partial boolean not null default false;
comment on column tidemark_store.runs.is_partial is 'Whether it was made with --until or --cut, or reruns such a run';

-- Earlier releases did not record --cut. Every other run took a new cut, higher than those of the runs before it.
with recursive partial as (
    select run_id
    from (select run_id, until, cut_id,
                 max(cut_id) over (partition by pipeline order by run_id rows unbounded preceding exclude current row) as highest
          from tidemark_store.runs where rerun_of is null) as own
    where until is not null or cut_id <= highest
    union all
    select rerun.run_id from partial join tidemark_store.runs as rerun on rerun.rerun_of = partial.run_id
)
update tidemark_store.runs set is_partial = true where run_id in (select run_id from partial);

-- A capture that fails records no run. Its message is not kept, because that can quote a personal value.
create table tidemark_store.capture_failures (
    input         text        primary key references tidemark_store.inputs,
    failing_since timestamptz not null default clock_timestamp()
);

-- As before, but a partial or unfinished run no longer hides the run that holds a pipeline back. That run stops
-- counting once the pipeline, or its upstream, shows a later run that has seen all of its rows.
create or replace function tidemark_store.upstream_state(of_pipeline text, out is_behind boolean, out held_back_by_run_id integer)
    language sql stable security definer set search_path = pg_catalog, pg_temp as
$$
with recursive applied as (
    select v.pipeline, v.upstream, p.current_run_id
    from tidemark_store.pipeline_versions as v
    join tidemark_store.pipelines as p on p.name = v.pipeline
    where v.definition_id = (select max(definition_id) from tidemark_store.definitions)
), chain as (
    select * from applied where pipeline = of_pipeline
    union all
    select applied.* from chain join applied on applied.pipeline = chain.upstream
)
select coalesce(bool_or(was_read.fingerprint <> shown.fingerprint), false), max(newest.run_id)
from chain as reader
join chain as upstream on upstream.pipeline = reader.upstream
left join tidemark_store.runs as own on own.run_id = reader.current_run_id
left join tidemark_store.runs as was_read on was_read.run_id = own.upstream_run_id
left join tidemark_store.runs as shown on shown.run_id = upstream.current_run_id
left join lateral (select run_id, status, cut_id from tidemark_store.runs
                   where pipeline = upstream.pipeline and rerun_of is null and not is_partial and status <> 'running'
                   order by run_id desc limit 1) as newest
    on newest.status in ('blocked', 'failed')
    and not exists (select from tidemark_store.runs as later
                    where later.run_id in (own.run_id, shown.run_id) and later.run_id >= newest.run_id
                      and later.cut_id >= newest.cut_id and later.until is null)
$$;

-- Replacing a view clears the options that an administrator has set on it, so they are put back afterwards.
select set_config('tidemark.view_options', coalesce(array_to_string(reloptions, ', '), ''), true)
from pg_class where oid = 'tidemark.runs'::regclass;

create or replace view tidemark.runs as
select r.run_id, r.pipeline, r.status, r.run_id is not distinct from p.current_run_id as is_current, r.fingerprint,
       d.hash as definition_hash, d.source as definition, r.cut_id, c.taken_at as cut_taken_at,
       r.until, r.finish, r.rerun_of, r.resumed_index, r.watermark,
       n.rows, n.accepted, n.late, n.backfilled, n.duplicate, n.missing, n.filtered, n.invalid, n.future,
       n.rows - n.accepted - n.backfilled - n.filtered - n.cancelled as left_out,
       array(select name from tidemark_store.labels as l where l.run_id = r.run_id order by name) as labels,
       r.pruned_at is not null as is_pruned, r.started_by, r.started_at, r.finished_at, r.error, r.trace_id,
       r.tidemark_version, r.postgres_version, r.tzdata_version, n.cancelled, r.upstream_run_id, r.is_partial
from tidemark_store.runs as r
join tidemark_store.pipelines as p on p.name = r.pipeline
join tidemark_store.pipeline_versions as v using (version_id)
join tidemark_store.definitions as d using (definition_id)
join tidemark_store.cuts as c using (cut_id)
left join lateral (
    select coalesce(sum(row_count) filter (where subject like 'outcome %'), 0)::bigint as rows,
           coalesce(max(row_count) filter (where subject = 'outcome accepted'), 0) as accepted,
           coalesce(max(row_count) filter (where subject = 'outcome late'), 0) as late,
           coalesce(max(row_count) filter (where subject = 'outcome backfilled'), 0) as backfilled,
           coalesce(max(row_count) filter (where subject = 'outcome duplicate'), 0) as duplicate,
           coalesce(max(row_count) filter (where subject = 'outcome missing'), 0) as missing,
           coalesce(max(row_count) filter (where subject = 'outcome filtered'), 0) as filtered,
           coalesce(max(row_count) filter (where subject = 'outcome invalid'), 0) as invalid,
           coalesce(max(row_count) filter (where subject = 'outcome future'), 0) as future,
           coalesce(max(row_count) filter (where subject = 'outcome cancelled'), 0) as cancelled
    from tidemark_store.run_totals as t
    where t.run_id = r.run_id) as n on r.fingerprint is not null;
comment on column tidemark.runs.is_partial is 'Whether it was made with --until or --cut, or reruns such a run';

do $$
begin
    if current_setting('tidemark.view_options') <> '' then
        execute format('alter view tidemark.runs set (%s)', current_setting('tidemark.view_options'));
    end if;
end
$$;
