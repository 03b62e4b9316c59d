-- How diff reads the runs of one variant of a pipeline: named pieces of SQL, written by apply.
create table tidemark_store.diff_plans (
    pipeline   text  not null references tidemark_store.pipelines,
    replay_key text  not null,
    parts      jsonb not null,
    primary key (pipeline, replay_key)
);

-- The plan of a run, with what the run adds to it: its segments, and the rows that its cut leaves out as voided.
create function tidemark_store.diff_plan(of_pipeline text, run integer, other integer) returns jsonb
    language plpgsql stable as
$$
declare
    listed   record;
    segments integer[] := array(select segment_id from tidemark_store.run_segments where run_id = run);
    -- The functions run with their owner's rights, so current_user is not who asked.
    caller   name := coalesce(nullif(current_setting('role'), 'none'), session_user);
    needed   text;
begin
    select r.cut_id, r.status, p.parts into listed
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

    foreach needed in array string_to_array(listed.parts ->> 'views', ' ') loop
        if not has_table_privilege(caller, needed, 'select') then
            raise exception 'permission denied for view %', needed using errcode = 'insufficient_privilege';
        end if;
    end loop;

    return listed.parts || jsonb_build_object(
        'segments', segments::text,
        'unshared', array(select unnest(segments)
                          except select segment_id from tidemark_store.run_segments where run_id = other)::text,
        'voided', (select coalesce(range_agg(island), '{}')::text
                   from tidemark_store.voids as v
                   join tidemark_store.ledger using (load_id), unnest(seqs) as island
                   where v.cut_id <= listed.cut_id));
end
$$;

-- Fills a query's <old.part> and <new.part> from the plans of two runs.
create function tidemark_store.diff_query(statement text, of_pipeline text, a integer, b integer, shows_shares boolean)
    returns text language plpgsql stable set enable_nestloop = on as
$$
declare
    plans jsonb := jsonb_build_object('old', tidemark_store.diff_plan(of_pipeline, a, b),
                                      'new', tidemark_store.diff_plan(of_pipeline, b, a));
    -- Where both runs make the same of an event, only the events whose marks differ need be read in full.
    -- A session is the exception: it changes for events that did not.
    narrow boolean := plans #> '{old,meaning}' = plans #> '{new,meaning}' and plans #>> '{old,sessions}' = 'false';
    side   text;
    plan   jsonb;
    part   record;
begin
    for side, plan in select * from jsonb_each(plans) loop
        for part in select * from jsonb_each_text(plan) loop
            statement := replace(statement, '<' || side || '.' || part.key || '>', part.value);
        end loop;
        statement := replace(statement, '<wanted events>', case
            when narrow then 'r.ctid = any (array(select <side>_place from suspects))'
            else 'r._segment = any (''<segments>'')' end);
        statement := replace(statement, '<wanted inputs>', case
            -- An event's own columns are the same in both runs, so they cause nothing.
            when narrow and not shows_shares and plan ->> 'needs_input' = 'false' then 'false'
            when narrow then 'i._seq between (select min(_seq) from suspects) and (select max(_seq) from suspects)'
            else 'true' end);
        statement := replace(statement, '<segments>', plan ->> 'segments');
        statement := replace(statement, '<unshared>', plan ->> 'unshared');
        statement := replace(statement, '<side>', side);
    end loop;
    return statement;
end
$$;
revoke execute on function tidemark_store.diff_plan, tidemark_store.diff_query from public;

-- What the next run will see of an input that a run did not. Without a run, that is all of it.
create function tidemark_store.backlog(of_input text, run integer, out added bigint, out voided bigint)
    language plpgsql stable security definer set search_path = pg_catalog, pg_temp as
$$
declare
    cut    bigint := coalesce((select cut_id from tidemark_store.runs where run_id = run), 0);
    bound  timestamptz := (select until from tidemark_store.runs where run_id = run);
    in_cut int8multirange;
    beyond bigint;
begin
    select coalesce(sum(row_count) filter (where not is_seen and not is_voided), 0),
           coalesce(sum(row_count) filter (where is_seen and is_voided), 0),
           range_agg(seqs) filter (where is_seen and not is_voided and bound is not null)
    into added, voided, in_cut
    from (select row_count, seqs, (e.cut_id <= cut) is true as is_seen, v.load_id is not null as is_voided
          from tidemark_store.ledger as e
          left join tidemark_store.voids as v using (load_id)
          where input = of_input and (v.cut_id <= cut) is not true) as entries;
    if in_cut is not null then
        execute format('select count(*) from tidemark_in.%I where _arrived_at > $1 and _seq <@ $2', of_input)
            into beyond using bound, in_cut;
        added := added + beyond;
    end if;
end
$$;

create view tidemark.status as
select v.pipeline, r.run_id, r.watermark, holder.stream as held_by_stream, holder.source as held_by_source,
       array(select concat_ws('/', stream, name) from tidemark_store.run_sources as s
             where s.run_id = r.run_id and idle order by position) as idle_sources,
       coalesce(pending.row_count, 0) as pending, backlog.not_replayed, backlog.voided_since
from tidemark_store.pipeline_versions as v
join tidemark_store.pipelines as p on p.name = v.pipeline
left join tidemark_store.runs as r on r.run_id = p.current_run_id
left join tidemark.sources as holder on holder.run_id = r.run_id and holder.holds_watermark
left join tidemark_store.run_totals as pending on pending.run_id = r.run_id and pending.subject = 'pending'
cross join lateral (select sum(added)::bigint as not_replayed, sum(voided)::bigint as voided_since
                    from unnest(v.inputs) as input, tidemark_store.backlog(input, r.run_id)) as backlog
where v.definition_id = (select max(definition_id) from tidemark_store.definitions);
comment on view tidemark.status is 'Why nothing more is coming out: one row for each pipeline, about its current run';
comment on column tidemark.status.pending is 'The windows, outer rows or sorted rows that wait for the watermark';
comment on column tidemark.status.not_replayed is 'The rows of its streams and dimensions that the next run will add';
