    left join ${input_table} as ${alias} on ${alias}._seq = r._seq and case
        when not runs.reads_candidates then true
        -- An input row is the same in both runs, so it causes nothing. It is read only to show it or to place it.
        when runs.lists_events or runs.${side}_is_placed_by_input
            then ${alias}._seq between (select min(first_seq) from candidate_blocks)
                                  and (select max(last_seq) from candidate_blocks)
        else false end
