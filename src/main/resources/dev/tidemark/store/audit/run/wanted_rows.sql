
        cross join runs
        left join candidates as c on c._seq = r._seq and runs.reads_candidates
        -- The row id finds a candidate at once. A row and a block can have the same id, so the join is needed too.
        where case when runs.reads_candidates
                   then r.ctid = any (array(select ${side}_row_id from candidate_blocks)) and c._seq is not null
                   else true end
