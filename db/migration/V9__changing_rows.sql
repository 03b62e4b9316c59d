alter table tidemark_store.capture_sources add last_full_at timestamptz;
comment on column tidemark_store.capture_sources.last_full_at is 'When the last capture that compared the whole source began';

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
       r.tidemark_version, r.postgres_version, r.tzdata_version, n.cancelled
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

do $$
begin
    if current_setting('tidemark.view_options') <> '' then
        execute format('alter view tidemark.runs set (%s)', current_setting('tidemark.view_options'));
    end if;
end
$$;
