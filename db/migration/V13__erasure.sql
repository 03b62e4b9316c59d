-- An erasure is recorded first, then applied in one transaction, and finished once the tables are tidied.
create table tidemark_store.erasures (
    erasure_id       integer     primary key,
    kind             text        not null check (kind in ('subjects', 'older_than', 'load')),
    subject_columns  text[],
    subjects         bigint,
    older_than       timestamptz,
    load_id          bigint references tidemark_store.loads,
    reason           text,
    quarantined_rows bigint      not null default 0,
    trace_id         text        not null unique,
    status           text        not null default 'pending' check (status in ('pending', 'applied', 'finished', 'cancelled')),
    erased_by        text        not null default session_user,
    erased_at        timestamptz not null default clock_timestamp(),
    finished_at      timestamptz
);
create unique index on tidemark_store.erasures ((true)) where finished_at is null;

-- The rows that an erasure touches, and what it does to their columns.
create table tidemark_store.erased_rows (
    erasure_id    integer        not null references tidemark_store.erasures,
    input         text           not null references tidemark_store.inputs,
    seqs          int8multirange not null,
    row_count     bigint         not null,
    first_arrival timestamptz    not null,
    first_seq     bigint         not null, -- of the row that arrived first
    subject       text,
    recomputed    text[]         not null,
    emptied       text[]         not null,
    salt          uuid           not null default gen_random_uuid(), -- of its suppressed_subjects
    primary key (erasure_id, input)
);

-- While an erasure is pending: a row's new subject, and then its recomputed columns. No old value is here.
create table tidemark_store.pseudonyms (
    input text   not null,
    seq   bigint not null,
    cells text[] not null
);
alter table tidemark_store.pseudonyms replica identity full;

-- The new fingerprint is NULL for a run that had been pruned, and so was not rebuilt.
create table tidemark_store.erased_runs (
    run_id          integer not null references tidemark_store.runs,
    erasure_id      integer not null references tidemark_store.erasures,
    old_fingerprint text    not null,
    new_fingerprint text,
    rebuilt_from    bigint, -- NULL if only its hashes were renewed
    figures_changed boolean,
    primary key (run_id, erasure_id)
);

-- The erased subjects that a capture's source still has, as salted hashes.
create table tidemark_store.suppressed_subjects (
    erasure_id integer not null,
    input      text    not null,
    digest     bytea   not null,
    primary key (input, erasure_id, digest),
    foreign key (erasure_id, input) references tidemark_store.erased_rows on delete cascade
);

alter table tidemark_store.loads add erasure_id integer references tidemark_store.erasures;
comment on column tidemark_store.loads.erasure_id is 'The last erasure that touched its rows, and removed its content hash';
alter table tidemark_store.quarantine add erasure_id integer references tidemark_store.erasures;
comment on column tidemark_store.quarantine.erasure_id is 'The erasure that emptied it';

-- ANALYZE keeps the old statistics of a table that has become empty, so these columns get none. Changing a column to
-- the type that it has rewrites nothing, and drops the statistics that it has now.
alter table tidemark_store.state_blocks alter data type bytea;
alter table tidemark_store.state_blocks alter data set statistics 0, alter data set storage external;
alter table tidemark_store.feed_blocks alter data type bytea;
alter table tidemark_store.feed_blocks alter data set statistics 0, alter data set storage external;
alter table tidemark_store.segment_totals alter hash_high type bigint, alter hash_low type bigint;
alter table tidemark_store.segment_totals alter hash_high set statistics 0, alter hash_low set statistics 0;
alter table tidemark_store.idempotency_keys alter key type text, alter content_hash type text;
alter table tidemark_store.idempotency_keys alter key set statistics 0, alter content_hash set statistics 0;
alter table tidemark_store.pseudonyms alter cells set statistics 0;
alter table tidemark_store.suppressed_subjects alter digest set statistics 0;

-- The setting only marks the erasure's own transaction. Anyone can set it, so it is the role that decides.
create or replace function tidemark_store.refuse_change() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as
$$
begin
    if tg_op <> 'TRUNCATE' and current_setting('tidemark.erasing', true) = 'on'
       and pg_has_role((select relowner from pg_class where oid = tg_relid), 'usage')
    then
        if exists (select from tidemark_store.erasures where finished_at is null) then
            return null;
        end if;
    end if;
    raise exception 'tidemark_in.% is append-only: % is refused', tg_table_name, tg_op
        using errcode = 'restrict_violation', hint = 'Append a newer row, void the load, or use ''tidemark erase''.';
end
$$;

create view tidemark.erasures as
select erasure_id, kind, status, subject_columns, subjects, older_than, load_id, reason, erased_by, erased_at, finished_at,
       inputs.rows, inputs.rows_by_input, quarantined_rows, runs.runs_rebuilt,
       case when status in ('applied', 'finished') then runs.figures_changed end as figures_changed, runs.runs
from tidemark_store.erasures as e
cross join lateral (
    select coalesce(sum(row_count), 0)::bigint as rows, coalesce(jsonb_object_agg(input, row_count), '{}') as rows_by_input
    from tidemark_store.erased_rows where erasure_id = e.erasure_id) as inputs
cross join lateral (
    select count(new_fingerprint) as runs_rebuilt, coalesce(bool_or(figures_changed), false) as figures_changed,
           coalesce(jsonb_agg(jsonb_build_object(
               'run_id', run_id, 'pipeline', pipeline, 'old_fingerprint', old_fingerprint,
               'new_fingerprint', new_fingerprint, 'rebuilt_from', rebuilt_from, 'figures_changed', figures_changed)
               order by run_id), '[]') as runs
    from tidemark_store.erased_runs join tidemark_store.runs using (run_id)
    where erasure_id = e.erasure_id) as runs;
comment on view tidemark.erasures is 'One row for each erasure. It never has the values that were erased.';
comment on column tidemark.erasures.kind is 'subjects, older_than or load';
comment on column tidemark.erasures.status is 'pending, applied, finished or cancelled';
comment on column tidemark.erasures.runs is 'Each run that had read the rows. A pruned one has no new fingerprint.';

-- Replacing a view clears the options that an administrator has set on it, so they are put back afterwards.
select set_config('tidemark.view_options', coalesce(array_to_string(reloptions, ', '), ''), true)
from pg_class where oid = 'tidemark.status'::regclass;

create or replace view tidemark.status as
select v.pipeline, r.run_id, r.watermark, holder.stream as held_by_stream, holder.source as held_by_source,
       array(select concat_ws('/', stream, name) from tidemark_store.run_sources as s
             where s.run_id = r.run_id and idle order by position) as idle_sources,
       coalesce(pending.row_count, 0) as pending, backlog.not_replayed, backlog.voided_since,
       v.upstream, chain.is_behind as is_behind_upstream, chain.held_back_by_run_id,
       (select erasure_id from tidemark_store.erasures where finished_at is null) as unfinished_erasure_id
from tidemark_store.pipeline_versions as v
join tidemark_store.pipelines as p on p.name = v.pipeline
left join tidemark_store.runs as r on r.run_id = p.current_run_id
left join tidemark.sources as holder on holder.run_id = r.run_id and holder.holds_watermark
left join tidemark_store.run_totals as pending on pending.run_id = r.run_id and pending.subject = 'pending'
cross join lateral (select sum(added)::bigint as not_replayed, sum(voided)::bigint as voided_since
                    from unnest(v.inputs) as input, tidemark_store.backlog(input, r.run_id)) as backlog
cross join tidemark_store.upstream_state(v.pipeline) as chain
where v.definition_id = (select max(definition_id) from tidemark_store.definitions);
comment on column tidemark.status.unfinished_erasure_id is 'The erasure that is under way, or that was interrupted';

do $$
begin
    if current_setting('tidemark.view_options') <> '' then
        execute format('alter view tidemark.status set (%s)', current_setting('tidemark.view_options'));
    end if;
end
$$;
