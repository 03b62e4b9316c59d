select ctid as _row_id, *, generate_series(0, 127) as _slot
              from ${block_table} as b
              where not exists (select from twins where ${side}_row_id = b.ctid)
