-- A label names at most one run of each pipeline.
alter table tidemark_store.labels add pipeline text references tidemark_store.pipelines;
alter table tidemark_store.labels replica identity full;
update tidemark_store.labels as l set pipeline = (select pipeline from tidemark_store.runs where run_id = l.run_id);
alter table tidemark_store.labels drop constraint labels_pkey, add primary key (name, pipeline), replica identity default;

-- The counts are NULL if the previous run had no windows, and in the promotions of earlier releases.
alter table tidemark_store.promotions
    add restated bigint, add restated_closed bigint, add restated_booked bigint;

-- A row of a pipeline's diff. Its cells are texts in the order of diff's columns, which only ever gain more at their end.
create table tidemark_store.restatements (
    promotion_id    bigint      not null,
    window_end      timestamptz not null,
    previous_status text,
    cells           text[]      not null
);
create index on tidemark_store.restatements (promotion_id);
alter table tidemark_store.restatements replica identity full;

-- The rows of one command share their close_id. A close stands until it is reopened.
create table tidemark_store.closes (
    close_id      integer     not null,
    pipeline      text        not null references tidemark_store.pipelines,
    name          text        not null,
    through       timestamptz not null,
    run_id        integer     not null references tidemark_store.runs,
    closed_by     text        not null default session_user,
    closed_at     timestamptz not null default now(),
    reopened_by   text,
    reopened_at   timestamptz,
    reopen_reason text,
    primary key (close_id, pipeline)
);
create unique index on tidemark_store.closes (name, pipeline) where reopened_at is null;

-- Each standing close has the windows that end after the close before it, and by its own time.
create view tidemark_store.periods as
select pipeline, name, run_id,
       coalesce(lag(through) over (partition by pipeline order by through), '-infinity') as ends_after,
       through as ends_by
from tidemark_store.closes
where reopened_at is null;

-- Each of these names a run, and keeps it from being pruned.
create view tidemark_store.run_names as
select name, pipeline, run_id from tidemark_store.labels
union
select name, pipeline, run_id from tidemark_store.closes where reopened_at is null;

create view tidemark.closes as
select close_id, name, pipeline, through, run_id, closed_by, closed_at,
       reopened_at is not null as is_reopened, reopened_by, reopened_at, reopen_reason
from tidemark_store.closes;
comment on view tidemark.closes is 'One row for each pipeline of each close, including those that were reopened';
comment on column tidemark.closes.through is 'The close has the windows that end by this time';

create function tidemark.run_id(pipeline text, run text) returns integer
    language plpgsql stable strict security definer set search_path = pg_catalog, pg_temp as
$$
#variable_conflict use_variable
declare
    id integer;
begin
    if run ~ '^\s*[0-9]{1,9}\s*$' then
        select r.run_id into id from tidemark_store.runs as r where r.pipeline = pipeline and r.run_id = run::integer;
    elsif run in ('current', 'previous') then
        id := tidemark_store.current_run(pipeline);
        if run = 'previous' then
            select p.previous_run_id into id from tidemark_store.promotions as p
            where p.run_id = id order by p.promotion_id desc limit 1;
        end if;
    else
        select n.run_id into id from tidemark_store.run_names as n where n.pipeline = pipeline and n.name = run;
    end if;
    if id is null then
        raise exception 'The pipeline % has no run %', pipeline, run
            using errcode = 'invalid_parameter_value', hint = 'tidemark.runs and tidemark.closes list them.';
    end if;
    return id;
end
$$;
grant execute on function tidemark.run_id to public;
comment on function tidemark.run_id is 'The id of a pipeline''s run, from a label, a close''s name, current or previous';

-- Replacing a view clears the options that an administrator has set on it, so they are put back afterwards.
select set_config('tidemark.view_options', coalesce(array_to_string(reloptions, ', '), ''), true)
from pg_class where oid = 'tidemark.promotions'::regclass;

create or replace view tidemark.promotions as
select m.promotion_id, r.pipeline, m.run_id, m.previous_run_id, m.reason, m.promoted_by, m.promoted_at, m.restated
from tidemark_store.promotions as m
join tidemark_store.runs as r using (run_id);
comment on column tidemark.promotions.restated is 'How many windows it restated; NULL if none were compared';

do $$
begin
    if current_setting('tidemark.view_options') <> '' then
        execute format('alter view tidemark.promotions set (%s)', current_setting('tidemark.view_options'));
    end if;
end
$$;
