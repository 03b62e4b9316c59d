-- The unit in which a column's numbers are stored, once one has been declared.
alter table tidemark_store.input_columns add unit text;

-- The expressions of an input's computed columns, in the order of the columns.
create table tidemark_store.input_expressions (
    definition_id integer not null references tidemark_store.definitions,
    input         text    not null references tidemark_store.inputs,
    position      integer not null,
    sql           text    not null,
    type          text    not null,
    columns       text[]  not null,
    primary key (definition_id, input, position)
);

-- The times for which a load listed every key of a dimension. A date is kept as its midnight in UTC.
create table tidemark_store.snapshots (
    input    text        not null references tidemark_store.inputs,
    taken_at timestamptz not null,
    load_id  bigint      not null references tidemark_store.loads,
    primary key (input, taken_at, load_id)
);

-- A local time in the session's zone. PostgreSQL takes the later of two equal local times, but a load the earlier.
create function tidemark_store.instant(local timestamp) returns timestamptz
    language plpgsql stable strict as
$$
declare
    later   timestamptz := local;
    earlier timestamptz;
begin
    if not isfinite(local) then
        return later;
    end if;
    earlier := (local at time zone 'UTC') - extract(timezone from later - interval '24 hours') * interval '1 second';
    return case when earlier::timestamp = local then earlier else later end;
end
$$;
create function tidemark_store.instant(instant timestamptz) returns timestamptz
    language sql immutable return instant;

-- What the clock showed, as if that were in UTC; NULL for a time that has its own zone.
create function tidemark_store.wall_clock(local timestamp) returns timestamptz
    language sql immutable return local at time zone 'UTC';
create function tidemark_store.wall_clock(instant timestamptz) returns timestamptz
    language sql immutable return null::timestamptz;

-- False while a subscription copies a whole store, whose rows come with their numbers and computed values.
create function tidemark_store.numbers_rows() returns boolean
    language plpgsql security definer set search_path = pg_catalog, pg_temp as
$$
begin
    return currval('tidemark_in._seq') is not null;
exception when object_not_in_prerequisite_state then
    return false;
end
$$;
