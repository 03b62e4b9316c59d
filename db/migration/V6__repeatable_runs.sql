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

drop function tidemark_store.diff_query, tidemark_store.diff_plan;

-- What diff needs to know about one of its two runs. It fails unless the run has results that the caller may read.
create function tidemark_store.diff_run(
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
    segments := array(select segment_id from tidemark_store.run_segments where run_id = run order by 1);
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

-- The final SQL of a diff between two runs. The query is a format string: DiffQuery makes it, and lists its arguments.
create function tidemark_store.diff_query(
    of_pipeline text, old_run integer, new_run integer, tolerance numeric, lists_events boolean, query text)
    returns text language plpgsql stable set enable_nestloop = on as
$$
declare
    o record := tidemark_store.diff_run(of_pipeline, old_run);
    n record := tidemark_store.diff_run(of_pipeline, new_run);
    old_hashes jsonb := o.plan -> 'hashes';
    new_hashes jsonb := n.plan -> 'hashes';
    -- The user's functions count as part of the rules, if both runs recorded them.
    same_functions  boolean := coalesce(o.functions = n.functions, true);
    same_definition boolean := old_hashes = new_hashes and same_functions;
    constants text;
begin
    select '    select ' || string_agg(format('%L::%s as %I', value, type, name), E',\n           ') into constants
    from (values
        ('tolerance', 'numeric', tolerance::text),
        -- True for diff_events, and false for diff.
        ('lists_events', 'boolean', lists_events::text),

        -- Which parts of the two definitions are the same. DefinitionHashes says what each part covers.
        ('same_definition', 'boolean', same_definition::text),
        ('same_placement', 'boolean', (old_hashes -> 'placement' = new_hashes -> 'placement')::text),
        ('same_lookups', 'boolean', (old_hashes -> 'lookups' = new_hashes -> 'lookups')::text),
        ('same_rules', 'boolean', (old_hashes -> 'rules' = new_hashes -> 'rules' and same_functions)::text),
        ('same_aggregates', 'boolean', (old_hashes -> 'aggregates' = new_hashes -> 'aggregates')::text),
        -- Under one definition, an event with the same digest contributes the same, and need not be read in full.
        -- Sessions are the exception: a new event can move the bounds of its neighbours' session.
        ('candidates_suffice', 'boolean', (same_definition and o.plan -> 'has_sessions' = 'false')::text),

        -- The segments that hold each run's results. Those that both runs share cannot differ.
        ('old_segments', 'integer[]', o.segments::text),
        ('new_segments', 'integer[]', n.segments::text),
        ('old_unshared_segments', 'integer[]',
         array(select unnest(o.segments) except select unnest(n.segments) order by 1)::text),
        ('new_unshared_segments', 'integer[]',
         array(select unnest(n.segments) except select unnest(o.segments) order by 1)::text),
        -- The _seq of the rows that each run's cut leaves out as voided.
        ('old_voided', 'int8multirange', o.voided::text),
        ('new_voided', 'int8multirange', n.voided::text),
        ('old_keeps_stopped_lookups', 'boolean', o.keeps_stopped_lookups::text),
        ('new_keeps_stopped_lookups', 'boolean', n.keeps_stopped_lookups::text),

        -- Facts about each definition, from DiffPlan.
        ('old_streams', 'text[]', o.streams::text),
        ('new_streams', 'text[]', n.streams::text),
        ('old_is_placed_by_input', 'boolean', o.plan ->> 'is_placed_by_input'),
        ('new_is_placed_by_input', 'boolean', n.plan ->> 'is_placed_by_input'),
        ('old_has_sessions', 'boolean', o.plan ->> 'has_sessions'),
        ('old_is_timeline', 'boolean', o.plan ->> 'is_timeline')
    ) as listed (name, type, value);

    return format(query, constants,
                  o.plan ->> 'old_digests', n.plan ->> 'new_digests',
                  o.plan ->> 'old_rows', n.plan ->> 'new_rows',
                  n.plan ->> 'blame',
                  o.plan ->> 'old_versions', n.plan ->> 'new_versions');
end
$$;
revoke execute on function tidemark_store.diff_run, tidemark_store.diff_query from public;
