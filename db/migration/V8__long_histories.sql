-- A row used to say that one run shows a segment, so each run listed its whole chain again. It now says that every
-- run of a pipeline from one id to another does. The segments of the newest run have the highest integer as their last.
alter table tidemark_store.run_segments rename run_id to first_run_id;
alter table tidemark_store.run_segments add last_run_id integer, add pipeline text, add depth integer;
comment on column tidemark_store.run_segments.depth is 'The number of its ancestors; NULL in rows of earlier releases';
update tidemark_store.run_segments
set last_run_id = first_run_id, pipeline = (select pipeline from tidemark_store.runs where run_id = first_run_id);
alter table tidemark_store.run_segments alter last_run_id set not null, alter pipeline set not null;
create index on tidemark_store.run_segments (pipeline, last_run_id, depth);

create view tidemark_store.segments_by_run as
select r.run_id, s.segment_id, r.pipeline
from tidemark_store.runs as r
join tidemark_store.run_segments as s on s.pipeline = r.pipeline and r.run_id between s.first_run_id and s.last_run_id
where r.fingerprint is not null and r.pruned_at is null;

alter table tidemark_store.segments add is_listed boolean not null default true;
alter table tidemark_store.segments alter is_listed set default false;
update tidemark_store.segments as s set is_listed = false
where not exists (select from tidemark_store.run_segments where segment_id = s.segment_id);
comment on column tidemark_store.segments.is_listed is 'Whether run_segments has a row for it';

comment on table tidemark_store.segment_totals is
    'The totals of a checkpoint''s segment and all its ancestors. Checkpoints of storage format 1 may lack the ancestors.';

-- With these, a run finds what it needs without reading the history of runs and statements.
create index on tidemark_store.segments (run_id) where not is_listed;
create index on tidemark_store.segments (run_id) where has_state;
create index on tidemark_store.runs (pipeline) where status = 'running';
create index on tidemark_store.runs (pipeline, run_id) where fingerprint is not null and pruned_at is null;
create index on tidemark_store.promotions (run_id);
create index on tidemark_store.ledger (input, last_arrival, last_seq);

-- The result views call these two. Unlike a subquery, a function lets the branches of a UNION run in parallel.
create function tidemark_store.current_run(of_pipeline text) returns integer
    language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp
as $$
begin
    return (select current_run_id from tidemark_store.pipelines where name = of_pipeline);
end
$$;

create function tidemark_store.current_layout(of_pipeline text) returns integer
    language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp
as $$
begin
    return (select layout_id
            from tidemark_store.pipelines
            join tidemark_store.runs on run_id = current_run_id
            join tidemark_store.pipeline_versions using (version_id)
            where name = of_pipeline);
end
$$;
grant execute on function tidemark_store.current_run, tidemark_store.current_layout to public;

-- The given run, or else the current one. It fails unless the caller may read the view that shows that run.
create function tidemark_store.readable_run(of_pipeline text, relation text, run integer) returns integer
    language plpgsql stable
as $$
declare
    -- The functions that call this run with their owner's rights, so current_user is not who asked.
    caller name := coalesce(nullif(current_setting('role'), 'none'), session_user);
    needed text := format('%I.%I', 'tm_' || of_pipeline, relation || case when run is null then '' else '_by_run' end);
begin
    if not has_table_privilege(caller, needed, 'select') then
        raise exception 'permission denied for view %', needed using errcode = 'insufficient_privilege';
    elsif run is not null and not exists (
            select from tidemark_store.segments_by_run where run_id = run and pipeline = of_pipeline) then
        raise exception 'The pipeline % has no results of a run %', of_pipeline, run
            using errcode = 'invalid_parameter_value', hint = 'tidemark.runs lists the runs, and says which are pruned.';
    end if;
    return coalesce(run, tidemark_store.current_run(of_pipeline));
end
$$;
revoke execute on function tidemark_store.readable_run from public;

-- The views join a dimension by _seq. A unique index lets PostgreSQL skip that join when a query reads none of its columns.
do $$
declare
    dimension regclass;
begin
    for dimension in select to_regclass(format('tidemark_in.%I', name)) from tidemark_store.inputs where kind = 'dimension' loop
        continue when dimension is null;
        begin
            execute format('create unique index on %s (_seq)', dimension);
        exception when unique_violation then
            null; -- someone stored a row twice with the triggers off, which verify reports
        end;
    end loop;
end
$$;

-- Whether the ledger has any of these rows already. A connection keeps the plan that it made while the ledger was small,
-- so only the right index is allowed. A trigger's table name has the collation "C", which that index does not serve.
create function tidemark_store.is_recorded(of_input text, wanted int8multirange) returns boolean
    language plpgsql set enable_seqscan = off set enable_bitmapscan = off
as $$
begin
    return exists (
        select
        from (select seqs from tidemark_store.ledger
              where input = of_input collate "default" and last_seq >= lower(wanted) order by last_seq offset 0) as later
        where seqs && wanted);
end
$$;
revoke execute on function tidemark_store.is_recorded from public;

create or replace function tidemark_store.record_statement() returns trigger
    language plpgsql security definer set search_path = pg_catalog, pg_temp set jit = off as
$$
declare
    entry       tidemark_store.ledger;
    last_issued bigint := 0;
begin
    select count(*), min(_seq), max(_seq), min(_arrived_at), max(_arrived_at)
    into entry.row_count, entry.first_seq, entry.last_seq, entry.first_arrival, entry.last_arrival
    from added;
    if entry.row_count = 0 then
        return null;
    end if;

    if entry.last_seq - entry.first_seq + 1 = entry.row_count then
        entry.seqs := int8multirange(int8range(entry.first_seq, entry.last_seq, '[]'));
    else
        select range_agg(island) into entry.seqs
        from (select int8range(min(_seq), max(_seq), '[]') as island
              from (select _seq, _seq - row_number() over (order by _seq) as gap from added) as numbered
              group by gap) as islands;
    end if;

    begin
        last_issued := currval('tidemark_in._seq');
    exception when object_not_in_prerequisite_state then
        null; -- this session has drawn no number
    end;
    if entry.last_seq > last_issued or tidemark_store.is_recorded(tg_table_name, entry.seqs) then
        if current_query() is null then
            return null; -- a subscription is copying a whole store, whose ledger comes with it
        end if;
        raise exception 'tidemark_in.% numbers its own rows', tg_table_name
            using errcode = 'generated_always', hint = 'Name only the declared columns, not _seq.';
    end if;

    if not tidemark_store.is_replayable(entry.first_arrival, entry.last_arrival) then
        raise exception 'tidemark_in.% takes only an _arrived_at in the years 1 to 9999', tg_table_name
            using errcode = 'check_violation', hint = 'Name only the declared columns, not _arrived_at.';
    end if;

    entry.in_order := true;
    if entry.first_arrival < entry.last_arrival then
        entry.in_order := not exists (
            select from (select _arrived_at < lag(_arrived_at) over () or _seq < lag(_seq) over () as goes_back
                         from added) as steps
            where goes_back);
    end if;

    insert into tidemark_store.ledger
        (input, seqs, row_count, first_seq, last_seq, first_arrival, last_arrival, in_order)
    values (tg_table_name, entry.seqs, entry.row_count, entry.first_seq, entry.last_seq,
            entry.first_arrival, entry.last_arrival, entry.in_order);
    return null;
end
$$;

-- A subscription applies its changes row by row, and fires no statement's trigger. This one fires at its commit.
create or replace function tidemark_store.record_row() returns trigger
    language plpgsql security definer set search_path = pg_catalog, pg_temp as
$$
begin
    if new._seq <= currval('tidemark_in._seq')
        and not tidemark_store.is_recorded(tg_table_name, int8multirange(int8range(new._seq, new._seq, '[]')))
    then
        insert into tidemark_store.ledger
            (input, seqs, row_count, first_seq, last_seq, first_arrival, last_arrival, in_order)
        values (tg_table_name, int8multirange(int8range(new._seq, new._seq, '[]')), 1, new._seq, new._seq,
                new._arrived_at, new._arrived_at, true);
    end if;
    return null;
exception when object_not_in_prerequisite_state then
    return null; -- it has drawn no number, so it is copying a whole store
end
$$;

-- What diff needs to know about one of its two runs. It fails unless the run has results that the caller may read.
create or replace function tidemark_store.diff_run(
    of_pipeline text, run integer,
    out plan jsonb, out streams text[], out segments integer[], out voided int8multirange,
    out functions jsonb, out keeps_stopped_lookups boolean)
    language plpgsql stable as
$$
declare
    -- The diff functions run with their owner's rights, so current_user is not who asked.
    caller name := coalesce(nullif(current_setting('role'), 'none'), session_user);
    cut    bigint;
    needed text;
begin
    segments := array(select segment_id from tidemark_store.segments_by_run where run_id = run order by 1);
    select r.cut_id, r.functions, r.keeps_stopped_lookups, p.parts into cut, functions, keeps_stopped_lookups, plan
    from tidemark_store.runs as r
    join tidemark_store.pipeline_versions as v using (version_id)
    join tidemark_store.diff_plans as p on (p.pipeline, p.replay_key) = (v.pipeline, v.replay_key)
    where r.run_id = run and r.pipeline = of_pipeline;
    if not found then
        raise exception 'The pipeline % has no run %', of_pipeline, run
            using errcode = 'invalid_parameter_value', hint = 'tidemark.runs lists them.';
    elsif segments = '{}' then
        raise exception 'Run % has no results to compare: it was pruned, or did not come to its end', run
            using errcode = 'invalid_parameter_value', hint = 'Rerun a pruned run, and compare the new one.';
    end if;

    for needed in select jsonb_array_elements_text(diff_run.plan -> 'views') loop
        if not has_table_privilege(caller, needed, 'select') then
            raise exception 'permission denied for view %', needed using errcode = 'insufficient_privilege';
        end if;
    end loop;

    streams := array(select jsonb_array_elements_text(diff_run.plan -> 'streams'));
    select coalesce(range_agg(island), '{}') into voided
    from tidemark_store.voids as v
    join tidemark_store.ledger using (load_id), unnest(seqs) as island
    where v.cut_id <= cut;
end
$$;
