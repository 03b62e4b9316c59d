-- Users see the schemas tidemark, tidemark_in and tm_<pipeline>. The other two are private.
create schema tidemark;
comment on schema tidemark is 'Tidemark: loads, runs and promotions';
create schema tidemark_in;
comment on schema tidemark_in is 'Tidemark: append-only streams and dimensions';
create schema tidemark_out;
comment on schema tidemark_out is 'Tidemark, private: result segments. Query tm_<pipeline> instead.';
comment on schema tidemark_store is 'Tidemark, private: the catalog. Query the schema tidemark instead.';

-- A cache would hand numbers out of order across sessions.
create sequence tidemark_in._seq as bigint cache 1;
comment on sequence tidemark_in._seq is 'Numbers the rows of all inputs in the order that they are stored';

create table tidemark_store.definitions (
    definition_id integer generated always as identity primary key,
    source        text        not null,
    hash          text        not null,
    applied_at    timestamptz not null default now(),
    applied_by    text        not null default session_user
);

create table tidemark_store.inputs (
    name text primary key,
    kind text not null check (kind in ('stream', 'dimension'))
);

-- Every column that was ever declared, retired ones included.
create table tidemark_store.input_columns (
    input text not null references tidemark_store.inputs,
    name  text not null,
    type  text not null,
    role  text not null,
    primary key (input, name)
);

create table tidemark_store.cuts (
    cut_id   bigint generated always as identity primary key,
    taken_at timestamptz not null default clock_timestamp()
);

create table tidemark_store.loads (
    load_id      bigint generated always as identity primary key,
    input        text        not null references tidemark_store.inputs,
    file         text        not null,
    sheet        text,
    format       text        not null,
    read_with    text        not null, -- the flags that read a part of the file as the whole was read
    content_hash text,                 -- NULL for a capture
    row_count    bigint      not null,
    quarantined  bigint      not null,
    loaded_by    text        not null default session_user,
    loaded_at    timestamptz not null default clock_timestamp()
);
create index on tidemark_store.loads (input, content_hash);

-- The content is json, not jsonb, which would lose the order of a row's cells and refuse a NUL.
create table tidemark_store.quarantine (
    load_id  bigint not null default current_setting('tidemark.load_id')::bigint references tidemark_store.loads,
    position bigint not null,
    line     bigint not null,
    reasons  text[] not null,
    content  json   not null,
    primary key (load_id, position)
);

-- How far each capture that stored rows had read. A mark counts only for the same source and cursor.
create table tidemark_store.captures (
    load_id bigint primary key references tidemark_store.loads,
    origin  text   not null,
    mark    bigint not null, -- where the next capture goes on from: the highest, but not a time in the future
    highest bigint not null
);
create index on tidemark_store.captures (origin, mark);

-- A void counts from the first cut that finds it committed.
create table tidemark_store.voids (
    load_id   bigint primary key references tidemark_store.loads,
    cut_id    bigint references tidemark_store.cuts,
    voided_by text        not null default session_user,
    voided_at timestamptz not null default now()
);

-- One entry for each statement that stored rows, written in that statement's transaction. Sequence order is
-- not commit order, so no _seq can mark a cut; an entry belongs to the first cut that finds it committed.
create table tidemark_store.ledger (
    entry_id      bigint generated always as identity primary key,
    input         text           not null,
    load_id       bigint references tidemark_store.loads,
    cut_id        bigint references tidemark_store.cuts,
    seqs          int8multirange not null,
    row_count     bigint         not null,
    first_seq     bigint         not null,
    last_seq      bigint         not null,
    first_arrival timestamptz    not null,
    last_arrival  timestamptz    not null,
    in_order      boolean        not null -- arrivals never go back as _seq rises
);
create index on tidemark_store.ledger (input, last_seq);
create index on tidemark_store.ledger (cut_id);

-- Runs with its owner's rights, so that a producer needs none on the catalog.
create function tidemark_store.record_statement() returns trigger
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
    if entry.last_seq > last_issued or exists (
        select from tidemark_store.ledger
        where input = tg_table_name and last_seq >= entry.first_seq and seqs && entry.seqs)
    then
        raise exception 'tidemark_in.% numbers its own rows', tg_table_name
            using errcode = 'generated_always', hint = 'Name only the declared columns, not _seq.';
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
revoke execute on function tidemark_store.record_statement() from public;

create function tidemark_store.refuse_change() returns trigger
    language plpgsql as
$$
begin
    raise exception 'tidemark_in.% is append-only: % is refused', tg_table_name, tg_op
        using errcode = 'restrict_violation', hint = 'Append a newer row, or void the load.';
end
$$;

create view tidemark.loads as
select load_id, input, file, sheet, format, content_hash, row_count as rows, quarantined, loaded_by, loaded_at,
       voided_at is not null as is_voided, voided_by, voided_at
from tidemark_store.loads
left join tidemark_store.voids using (load_id);
comment on view tidemark.loads is 'One row for each loaded file, and for each capture that stored rows';

create view tidemark.quarantine as
select load_id, input, file, line, reasons, content, loaded_at
from tidemark_store.quarantine
join tidemark_store.loads using (load_id)
where not exists (select from tidemark_store.voids where voids.load_id = loads.load_id);
comment on view tidemark.quarantine is 'The bad rows that loads set aside, whole, but for those of voided loads';
