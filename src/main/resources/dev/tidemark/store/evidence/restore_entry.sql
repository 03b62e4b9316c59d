-- One ledger entry for all the rows of an input that the pack's runs first see in one cut, and lose in the same later one.
with stored as (
    select count(*) as row_count, min(_seq) as first_seq, max(_seq) as last_seq,
           min(_arrived_at) as first_arrival, max(_arrived_at) as last_arrival
    from (select _seq, _arrived_at, _seq - row_number() over (order by _seq) as gap
          from ${table}
          where _seq <@ (select seqs from packed_entries where entry = ${entry})) as numbered
    group by gap
), loaded as (
    insert into tidemark_store.loads (input, file, format, read_with, row_count, quarantined)
    values (${input}, 'the pack', 'csv', '', 0, 0)
    returning load_id
), voided as (
    insert into tidemark_store.voids (load_id, cut_id)
    select load_id, void_cut from loaded, packed_entries where entry = ${entry} and void_cut is not null
)
insert into tidemark_store.ledger
    (input, load_id, cut_id, seqs, row_count, first_seq, last_seq, first_arrival, last_arrival, in_order)
select ${input}, (select load_id from loaded), (select first_cut from packed_entries where entry = ${entry}),
       range_agg(int8range(first_seq, last_seq, '[]')), sum(row_count), min(first_seq), max(last_seq),
       min(first_arrival), max(last_arrival), false
from stored
having count(*) > 0
