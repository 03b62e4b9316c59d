alter table tidemark_store.pipeline_versions add upstream text;
comment on column tidemark_store.pipeline_versions.upstream is 'The pipeline that this one reads';

alter table tidemark_store.runs
    add upstream_run_id integer references tidemark_store.runs,
    add has_feed boolean not null default false;
comment on column tidemark_store.runs.upstream_run_id is 'The run that it read. That keeps its results while this one does.';
comment on column tidemark_store.runs.has_feed is 'Whether all its segments have their feed_blocks';
create index on tidemark_store.runs (upstream_run_id) where upstream_run_id is not null and pruned_at is null;

alter table tidemark_store.segments add upstream_segment_id integer;
comment on column tidemark_store.segments.upstream_segment_id is
    'The upstream''s segment that ends where this one does. The checkpoint holds for any run that shows that segment.';

-- What a segment gives to the pipelines that read it, as compressed blocks of rows or of the watermark's rises.
create table tidemark_store.feed_blocks (
    segment_id  integer not null references tidemark_store.segments on delete cascade,
    kind        text    not null check (kind in ('rows', 'rises')),
    first_index bigint  not null,
    last_index  bigint  not null,
    entries     integer not null,
    data        bytea   not null
);
create index on tidemark_store.feed_blocks (segment_id);
alter table tidemark_store.feed_blocks alter data set storage external, replica identity full;

-- Whether a pipeline's current run, or that of an upstream, has read other results than are now current; and the newest
-- run of an upstream, if that was blocked or has failed since the pipeline last ran.
create function tidemark_store.upstream_state(of_pipeline text, out is_behind boolean, out held_back_by_run_id integer)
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
left join lateral (select run_id, status from tidemark_store.runs
                   where pipeline = upstream.pipeline and rerun_of is null and until is null
                   order by run_id desc limit 1) as newest
    on newest.status in ('blocked', 'failed')
    and newest.run_id > greatest(0, upstream.current_run_id, reader.current_run_id)
$$;

-- Replacing a view clears the options that an administrator has set on it, so they are put back afterwards.
select set_config('tidemark.options_of_' || relname, coalesce(array_to_string(reloptions, ', '), ''), true)
from pg_class where oid in ('tidemark.runs'::regclass, 'tidemark.status'::regclass);

create or replace view tidemark.runs as
select r.run_id, r.pipeline, r.status, r.run_id is not distinct from p.current_run_id as is_current, r.fingerprint,
       d.hash as definition_hash, d.source as definition, r.cut_id, c.taken_at as cut_taken_at,
       r.until, r.finish, r.rerun_of, r.resumed_index, r.watermark,
       n.rows, n.accepted, n.late, n.backfilled, n.duplicate, n.missing, n.filtered, n.invalid, n.future,
       n.rows - n.accepted - n.backfilled - n.filtered - n.cancelled as left_out,
       array(select name from tidemark_store.labels as l where l.run_id = r.run_id order by name) as labels,
       r.pruned_at is not null as is_pruned, r.started_by, r.started_at, r.finished_at, r.error, r.trace_id,
       r.tidemark_version, r.postgres_version, r.tzdata_version, n.cancelled, r.upstream_run_id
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
comment on column tidemark.runs.upstream_run_id is 'The run that this one read, if its pipeline reads another';

create or replace view tidemark.status as
select v.pipeline, r.run_id, r.watermark, holder.stream as held_by_stream, holder.source as held_by_source,
       array(select concat_ws('/', stream, name) from tidemark_store.run_sources as s
             where s.run_id = r.run_id and idle order by position) as idle_sources,
       coalesce(pending.row_count, 0) as pending, backlog.not_replayed, backlog.voided_since,
       v.upstream, chain.is_behind as is_behind_upstream, chain.held_back_by_run_id
from tidemark_store.pipeline_versions as v
join tidemark_store.pipelines as p on p.name = v.pipeline
left join tidemark_store.runs as r on r.run_id = p.current_run_id
left join tidemark.sources as holder on holder.run_id = r.run_id and holder.holds_watermark
left join tidemark_store.run_totals as pending on pending.run_id = r.run_id and pending.subject = 'pending'
cross join lateral (select sum(added)::bigint as not_replayed, sum(voided)::bigint as voided_since
                    from unnest(v.inputs) as input, tidemark_store.backlog(input, r.run_id)) as backlog
cross join tidemark_store.upstream_state(v.pipeline) as chain
where v.definition_id = (select max(definition_id) from tidemark_store.definitions);
comment on column tidemark.status.is_behind_upstream is 'Whether an upstream now shows other results than were read from it';
comment on column tidemark.status.held_back_by_run_id is 'The blocked or failed run of an upstream that kept it from running';

do $$
declare
    name text;
begin
    foreach name in array array['runs', 'status'] loop
        if current_setting('tidemark.options_of_' || name) <> '' then
            execute format('alter view tidemark.%I set (%s)', name, current_setting('tidemark.options_of_' || name));
        end if;
    end loop;
end
$$;
