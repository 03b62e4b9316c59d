-- The functions are those of the user's that the rules call: a hash of each one's definition, by its signature.
-- Runs from before this migration recorded neither them, nor what their lookups found for the rows that they stopped.
alter table tidemark_store.runs add functions jsonb, add keeps_stopped_lookups boolean not null default false;
alter table tidemark_store.runs alter keeps_stopped_lookups set default true;

alter table tidemark_store.expressions drop parses_time;

-- Goes before each cast of a text to a time. It is stable, so that the planner never calls it ahead of a CASE.
create function tidemark_store.is_timeless(value text) returns boolean
    language plpgsql stable parallel safe as
$$
begin
    if value collate "C" ~* '(?<![a-z])(now|today|tomorrow|yesterday)(?![a-z])' then
        raise exception 'a text such as ''now'' is cast to a time' using errcode = '22T00';
    end if;
    return true;
end
$$;

-- A table that is published refuses DELETE unless it has a key, or this.
do $$
declare
    results regclass;
begin
    for results in select oid from pg_class where relnamespace = 'tidemark_out'::regnamespace and relkind = 'r' loop
        execute format('alter table %s replica identity full', results);
    end loop;
end
$$;
alter table tidemark_store.drops replica identity full;

-- The detail of an SQL check quotes a row, which is for those who may read the pipeline.
create or replace view tidemark.checks as
select c.run_id, r.pipeline, c.name, c.kind, c.severity, c.passed, c.value, c.bound, c.span_start, c.span_end,
       case when c.kind <> 'sql' or has_schema_privilege(to_regnamespace(quote_ident('tm_' || r.pipeline)), 'usage')
            then c.detail else regexp_replace(c.detail, '(, such as |: ).*', '') end as detail
from tidemark_store.check_results as c
join tidemark_store.runs as r using (run_id);

create or replace function tidemark_store.diff_plan(of_pipeline text, run integer, other integer) returns jsonb
    language plpgsql stable as
$$
declare
    listed   record;
    segments integer[] := array(select segment_id from tidemark_store.run_segments where run_id = run);
    -- The functions run with their owner's rights, so current_user is not who asked.
    caller   name := coalesce(nullif(current_setting('role'), 'none'), session_user);
    needed   text;
    called   text;
begin
    select r.cut_id, r.functions, r.keeps_stopped_lookups, p.parts into listed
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

    -- The functions that the rules call are part of their meaning, where both runs have recorded them.
    select md5(listed.functions::text) into called from tidemark_store.runs where run_id = other and functions is not null;
    return listed.parts || jsonb_build_object(
        'meaning', concat(listed.parts ->> 'meaning', called),
        'rules', concat(listed.parts ->> 'rules', called),
        'keeps_stopped_lookups', listed.keeps_stopped_lookups::text,
        'segments', segments::text,
        'unshared', array(select unnest(segments)
                          except select segment_id from tidemark_store.run_segments where run_id = other)::text,
        'voided', (select coalesce(range_agg(island), '{}')::text
                   from tidemark_store.voids as v
                   join tidemark_store.ledger using (load_id), unnest(seqs) as island
                   where v.cut_id <= listed.cut_id));
end
$$;
