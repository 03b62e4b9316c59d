-- Both are NULL in the entries that were written before they were kept.
alter table tidemark_store.ledger add inserted_by text, add inserted_at timestamptz;
alter table tidemark_store.ledger alter inserted_by set default session_user, alter inserted_at set default now();
create index on tidemark_store.ledger (load_id);

-- The years 1 to 9999, and a day on each side for zones.
create function tidemark_store.is_replayable(first_arrival timestamptz, last_arrival timestamptz) returns boolean
    language sql immutable
    return first_arrival >= '0001-12-31 00:00Z BC' and last_arrival <= '10000-01-02 00:00Z';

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
    if entry.last_seq > last_issued or exists (
        select from tidemark_store.ledger
        where input = tg_table_name and last_seq >= entry.first_seq and seqs && entry.seqs)
    then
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
create function tidemark_store.record_row() returns trigger
    language plpgsql security definer set search_path = pg_catalog, pg_temp as
$$
begin
    if new._seq <= currval('tidemark_in._seq') and not exists (
        select from tidemark_store.ledger where input = tg_table_name and last_seq >= new._seq and seqs @> new._seq)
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
revoke execute on function tidemark_store.record_row() from public;

-- Makes an input's triggers fire for every writer, and records the rows that were stored while they did not.
create function tidemark_store.guard_input(of_input text) returns void
    language plpgsql as
$$
declare
    target regclass := format('tidemark_in.%I', of_input);
begin
    if not exists (select from pg_trigger where tgrelid = target and tgname = 'record_row') then
        execute format('create constraint trigger record_row after insert on %s initially deferred for each row'
                       ' when (current_query() is null) execute function tidemark_store.record_row()', target);
    end if;
    execute format('alter table %s enable always trigger record_statement, enable replica trigger record_row', target);
    execute format($query$
        insert into tidemark_store.ledger
            (input, seqs, row_count, first_seq, last_seq, first_arrival, last_arrival, in_order, inserted_by, inserted_at)
        select $1, range_agg(int8range(first_seq, last_seq, '[]')), sum(row_count), min(first_seq), max(last_seq),
               min(first_arrival), max(last_arrival), false, null, null
        from (select count(*) as row_count, min(_seq) as first_seq, max(_seq) as last_seq,
                     min(_arrived_at) as first_arrival, max(_arrived_at) as last_arrival
              from (select _seq, _arrived_at, _seq - dense_rank() over (order by _seq) as gap from %s
                    where not _seq <@ (select coalesce(range_agg(seqs), '{}') from tidemark_store.ledger where input = $1)
                   ) as unrecorded
              group by gap) as islands
        having count(*) > 0$query$, target) using of_input;
end
$$;
revoke execute on function tidemark_store.guard_input from public;
do $$
begin
    perform tidemark_store.guard_input(name) from tidemark_store.inputs
    where to_regclass(format('tidemark_in.%I', name)) is not null;
end
$$;

-- Voiding statements makes a load of them, with the format 'insert'.
create view tidemark.inserts as
select entry_id as insert_id, e.input, e.row_count as rows, first_seq, last_seq, first_arrival, last_arrival,
       inserted_by, inserted_at, load_id is not null as is_voided, load_id
from tidemark_store.ledger as e
left join tidemark_store.loads as l using (load_id)
where load_id is null or l.format = 'insert';
comment on view tidemark.inserts is 'One row for each INSERT or COPY of a producer that stored rows';

-- The barrier keeps a function in the reader's WHERE from seeing the rows that the view leaves out.
create or replace view tidemark.quarantine with (security_barrier) as
select load_id, input, file, line, reasons, content, loaded_at
from tidemark_store.quarantine
join tidemark_store.loads using (load_id)
where not exists (select from tidemark_store.voids where voids.load_id = loads.load_id)
  and input in (select relname from pg_class
                where relnamespace = to_regnamespace('tidemark_in') and relkind = 'r'
                  and has_schema_privilege(relnamespace, 'usage') and has_table_privilege(oid, 'select')
                  and not row_security_active(oid));
comment on view tidemark.quarantine is
    'The bad rows that loads set aside, whole, of the inputs that you may read, but for those of voided loads';

-- Whether row security applied to an input's source at its last capture.
create table tidemark_store.capture_sources (
    input        text primary key references tidemark_store.inputs,
    row_security boolean not null
);
insert into tidemark_store.capture_sources select distinct input, false from tidemark_store.loads where format = 'capture';

-- The code points beyond ASCII that this database can hold. No encoding but UTF8 is asked for those above 65,535.
create function tidemark_store.storable_characters() returns setof integer
    language plpgsql stable as
$$
begin
    for point in 128..65535 loop
        begin
            perform unistr(chr(92) || lpad(to_hex(point), 4, '0'));
            return next point;
        exception when untranslatable_character or syntax_error or invalid_parameter_value then
            null; -- it lacks this one, or it is half of a pair
        end;
    end loop;
end
$$;
