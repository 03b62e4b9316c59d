-- Compares two runs of a pipeline. The query is compare.sql, then causes.sql, then diff.sql or diff_events.sql.
--
-- An event contributes to some rows of a run's result: a sale of 4 gives 1 to its window's count, and 4 to its sum.
-- The events behind a difference are those whose contributions differ, which is why they add up to it.
--
-- Throughout, o is the old run and n the new one. The result's key columns are k1, k2, ..., and its values are
-- v1, v2, ..., so that no name of the user's can collide with ours. DiffQuery fills in the placeholders.
--
-- No step is recursive. That word only lets a step read one that is written after it, as the digests read twins.
with recursive

-- One row of constants about the two runs, from tidemark_store.diff_query. The planner puts each where it is used,
-- so a CASE on them costs nothing, and only the branch that applies is planned.
given as not materialized (
${runs},
           -- Restatements and adjustments look at only some windows. DiffScope says what these constants mean.
           ${scope}
),

runs as not materialized (
    select *, candidates_suffice or cause_search = 'skimmed' as reads_candidates from given
),

${old_digests}

${new_digests}

-- Most blocks have a twin in the other run, which holds the same events with the same outcomes. Only their versions can
-- differ, and comparing those slot by slot is far quicker than joining their events.
twins as materialized (
    select _block, o.row_id as old_row_id, n.row_id as new_row_id,
           case when (${old_block_versions}) is distinct from (${new_block_versions})
                then array(select slot from (select generate_series(0, 127) as slot) as slots where ${a_version_differs})
           end as changed_slots
    from old_blocks as o
    join new_blocks as n using (_block, outcomes)
),

-- The events that may have changed: those with different digests, and those that only one run has.
-- An event of a shared segment is stored once, so either run's row id will do for both.
candidates as materialized (
    select _seq, coalesce(o.row_id, n.row_id) as old_row_id, coalesce(n.row_id, o.row_id) as new_row_id
    from old_digests as o
    full join new_digests as n using (_seq)
    -- The cast makes the planner expect few rows, so that it lets parallel workers share the join.
    where (o.digest is distinct from n.digest or o.last_closed is distinct from n.last_closed)::integer = 1
    union all
    select _block * 128 + unnest(changed_slots), old_row_id, new_row_id
    from twins
),

-- The same by block, so that only their slots are unpacked. An event that has a row of its own is in a group of one.
candidate_blocks as materialized (
    select _seq >> 7 as _block, old_row_id, new_row_id, array_agg((_seq & 127)::integer) as slots,
           min(_seq) as first_seq, max(_seq) as last_seq
    from candidates
    group by 1, 2, 3
),

${old_rows}

${new_rows}

-- The rows of the result that were added, removed or changed.
differences as materialized (
    select row_number() over () as id, o.status as old_status,
           ${paired_columns}
    from runs, old_results as o
    full join new_results as n
        on ${same_row}
    where (o.key_names is null or n.key_names is null
       or ${a_value_exceeds_tolerance})
      and (not runs.windows_only or coalesce(o.status, n.status) is not null)
      and (runs.settled_until is null or o.status <> 'pending' or ${either_window_end} <= runs.settled_until)
),

-- The contributions that were added, removed or changed. If the definitions place or aggregate events differently,
-- an equal contribution can still give another result (the same 4, to a sum and to a max), so all are kept.
-- Those to windows that end after the last difference are left out at once.
changed_contributions as materialized (
    select coalesce(o._seq, n._seq) as _seq,
           ${paired_columns}
    from runs, (select * from old_contributions as c where ${may_differ}) as o
    full join (select * from new_contributions as c where ${may_differ}) as n
        on o._seq = n._seq
       and ${same_row}
    where o.key_names is null or n.key_names is null
       or o.distinct_values is distinct from n.distinct_values
       or ${a_value_differs}
       or not runs.same_placement or not runs.same_aggregates
),

-- Those of them that are in a row that differs, with that difference's id.
behind_differences as materialized (
    select n.id, o.*
    from changed_contributions as o
    join differences as n
        on ${same_row}
),
