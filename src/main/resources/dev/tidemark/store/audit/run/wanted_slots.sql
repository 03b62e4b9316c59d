select b.ctid as _row_id, b.*, unnest(c.slots) as _slot
              from runs, candidate_blocks as c
              join ${block_table} as b on b.ctid = c.${side}_row_id and b._block = c._block
              where runs.reads_candidates and b.ctid = any (array(select ${side}_row_id from candidate_blocks))
              union all
              select b.ctid, b.*, generate_series(0, 127)
              from runs, ${block_table} as b
              where not runs.reads_candidates
