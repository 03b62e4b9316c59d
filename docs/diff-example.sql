-- The SQL that tm_takings.diff_events(1, 2) runs for the definition below, after a shop has moved.
-- It is generated from the templates in src/main/resources/dev/tidemark/store/audit/, so edit those.
-- DiffExampleTest fails when this file is out of date, and says how to renew it.
--
--   streams:
--     sales:
--       id: id
--       time: at
--       arrival: got
--       columns: {id: text, at: timestamp, got: timestamp, shop: text, amount: decimal}
--   dimensions:
--     shops:
--       key: [shop]
--       arrival: noted
--       columns: {shop: text, city: text, rent: integer, noted: timestamp}
--   pipelines:
--     takings:
--       from: sales
--       lookups: [{dimension: shops, select: [city]}]
--       window: {type: tumbling, size: 1m}
--       group_by: [city]
--       aggregates: {n: count, total: sum(amount)}
--       late: {allowed: 1m}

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
    select '0'::numeric as tolerance,
           'true'::boolean as lists_events,
           'true'::boolean as same_definition,
           'true'::boolean as same_placement,
           'true'::boolean as same_lookups,
           'true'::boolean as same_rules,
           'true'::boolean as same_aggregates,
           'true'::boolean as candidates_suffice,
           '{1,2}'::integer[] as old_segments,
           '{3,4}'::integer[] as new_segments,
           '{1,2}'::integer[] as old_unshared_segments,
           '{3,4}'::integer[] as new_unshared_segments,
           '{}'::int8multirange as old_voided,
           '{}'::int8multirange as new_voided,
           'true'::boolean as old_keeps_stopped_lookups,
           'true'::boolean as new_keeps_stopped_lookups,
           '{sales}'::text[] as old_streams,
           '{sales}'::text[] as new_streams,
           'true'::boolean as old_is_placed_by_input,
           'true'::boolean as new_is_placed_by_input,
           'false'::boolean as old_has_sessions,
           'false'::boolean as old_is_timeline,
           -- Restatements and adjustments look at only some windows. DiffScope says what these constants mean.
           false as windows_only,
           null::timestamptz as ends_after,
           null::timestamptz as ends_by,
           null::timestamptz as settled_until,
           E'full'::text as cause_search
),

runs as not materialized (
    select *, candidates_suffice or cause_search = 'skimmed' as reads_candidates from given
),

-- The old run's blocks, if two with the same outcomes and versions would have the same digests.
old_blocks as (
    select r.ctid as row_id, r._block,
           r._codes as outcomes,
           r."_shops_seq" as versions1
    from runs, tidemark_out."takings_1_blocks" as r
    where r._segment = any (runs.old_unshared_segments) and runs.reads_candidates
),

-- Just enough of each event of the old run to show whether it may have changed: a hash of its outcome and of the
-- versions that it looked up, and the last sliding window that was closed to it. Blocks that have a twin are left out.
old_digests as (
    select r._seq, r._row_id as row_id,
           hashint8extended(coalesce(r."_shops_seq", 0), r._code::bigint) as digest,
           null::timestamptz as last_closed
    from runs, (
        select r.ctid as _row_id, r._segment, r._code::integer,
               r._arrival_index as _first_index, r._arrival_index as _last_index,
               r."_arrival_index",
               r."_seq",
               r."_event_time",
               r."_watermark_before",
               r."_watermark_after",
               r."_shops_seq",
               r."_event_id"
        from tidemark_out."takings_1_events" as r
        union all
        select _row_id, _segment, get_byte(r._codes, _slot), _first_index, _last_index,
               coalesce(r."_arrival_index"[get_byte(r._positions, _slot)], r._first_index + get_byte(r._positions, _slot)),
               ((r._block << 7) + _slot),
               r."_event_time"[get_byte(r._positions, _slot)],
               r._watermarks[get_byte(r._before, _slot)],
               r._watermarks[get_byte(r._after, _slot)],
               nullif(r."_shops_seq"[_slot], 0),
               r."_event_id"[get_byte(r._positions, _slot)]
        from (select ctid as _row_id, *, generate_series(0, 127) as _slot
              from tidemark_out."takings_1_blocks" as b
              where not exists (select from twins where old_row_id = b.ctid)) as r
where get_byte(r._codes, _slot) <> 255) as r
    where r._segment = any (runs.old_unshared_segments)
),

-- The new run's blocks, if two with the same outcomes and versions would have the same digests.
new_blocks as (
    select r.ctid as row_id, r._block,
           r._codes as outcomes,
           r."_shops_seq" as versions1
    from runs, tidemark_out."takings_1_blocks" as r
    where r._segment = any (runs.new_unshared_segments) and runs.reads_candidates
),

-- Just enough of each event of the new run to show whether it may have changed: a hash of its outcome and of the
-- versions that it looked up, and the last sliding window that was closed to it. Blocks that have a twin are left out.
new_digests as (
    select r._seq, r._row_id as row_id,
           hashint8extended(coalesce(r."_shops_seq", 0), r._code::bigint) as digest,
           null::timestamptz as last_closed
    from runs, (
        select r.ctid as _row_id, r._segment, r._code::integer,
               r._arrival_index as _first_index, r._arrival_index as _last_index,
               r."_arrival_index",
               r."_seq",
               r."_event_time",
               r."_watermark_before",
               r."_watermark_after",
               r."_shops_seq",
               r."_event_id"
        from tidemark_out."takings_1_events" as r
        union all
        select _row_id, _segment, get_byte(r._codes, _slot), _first_index, _last_index,
               coalesce(r."_arrival_index"[get_byte(r._positions, _slot)], r._first_index + get_byte(r._positions, _slot)),
               ((r._block << 7) + _slot),
               r."_event_time"[get_byte(r._positions, _slot)],
               r._watermarks[get_byte(r._before, _slot)],
               r._watermarks[get_byte(r._after, _slot)],
               nullif(r."_shops_seq"[_slot], 0),
               r."_event_id"[get_byte(r._positions, _slot)]
        from (select ctid as _row_id, *, generate_series(0, 127) as _slot
              from tidemark_out."takings_1_blocks" as b
              where not exists (select from twins where new_row_id = b.ctid)) as r
where get_byte(r._codes, _slot) <> 255) as r
    where r._segment = any (runs.new_unshared_segments)
),

-- Most blocks have a twin in the other run, which holds the same events with the same outcomes. Only their versions can
-- differ, and comparing those slot by slot is far quicker than joining their events.
twins as materialized (
    select _block, o.row_id as old_row_id, n.row_id as new_row_id,
           case when (o.versions1) is distinct from (n.versions1)
                then array(select slot from (select generate_series(0, 127) as slot) as slots where o.versions1[slot] is distinct from n.versions1[slot])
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

-- The old run's events in full: what became of each, what its lookups found, and what it gives to the result.
-- Under one definition, only the candidates are read.
old_events as materialized (
    select r._seq,
           coalesce(r."_event_id", i."id"::text) as _event_id,
           coalesce(r."_event_time", i."at"::timestamptz) as _event_time,
           E'sales'::text as stream,
           ('{"accepted","late","backfilled","duplicate","missing","filtered","invalid","future"}'::text[])[r._code % 16 + 1] as outcome,
           r._code <= 2 as reached_operator,
           r._code in (0) and not false as counted,
           -- Where rows change: whether a later row took this one out, and its own index if it took out an earlier one.
           false as replaced,
           null::bigint as replacing_index,
           -- These three are for the rows of an upstream: see given_rows.sql.
           null::bigint as given, null::jsonb as upstream_key, null::bigint as counted_index,
           -- The sliding windows that end by this time had closed when the event arrived.
           null::timestamptz as closed_until,
           -- The event gives a count_distinct no figure to show, but the count can change with these values.
           -- So can an aggregate that goes by time, if clock offsets are restated.
           null::jsonb as distinct_values,
           r."_shops_seq" as version1,
           to_jsonb(row(d1."city")) as found1,
           (null)::timestamptz as k1,
           (null)::timestamptz as k2,
           (d1."city")::text as k3,
           (1)::bigint as v1,
           (i."amount")::numeric as v2
    from runs
    cross join (
        select r.ctid as _row_id, r._segment, r._code::integer,
               r._arrival_index as _first_index, r._arrival_index as _last_index,
               r."_arrival_index",
               r."_seq",
               r."_event_time",
               r."_watermark_before",
               r."_watermark_after",
               r."_shops_seq",
               r."_event_id"
        from tidemark_out."takings_1_events" as r
        cross join runs
        left join candidates as c on c._seq = r._seq and runs.reads_candidates
        -- The row id finds a candidate at once. A row and a block can have the same id, so the join is needed too.
        where case when runs.reads_candidates
                   then r.ctid = any (array(select old_row_id from candidate_blocks)) and c._seq is not null
                   else true end
        union all
        select _row_id, _segment, get_byte(r._codes, _slot), _first_index, _last_index,
               coalesce(r."_arrival_index"[get_byte(r._positions, _slot)], r._first_index + get_byte(r._positions, _slot)),
               ((r._block << 7) + _slot),
               r."_event_time"[get_byte(r._positions, _slot)],
               r._watermarks[get_byte(r._before, _slot)],
               r._watermarks[get_byte(r._after, _slot)],
               nullif(r."_shops_seq"[_slot], 0),
               r."_event_id"[get_byte(r._positions, _slot)]
        from (select b.ctid as _row_id, b.*, unnest(c.slots) as _slot
              from runs, candidate_blocks as c
              join tidemark_out."takings_1_blocks" as b on b.ctid = c.old_row_id and b._block = c._block
              where runs.reads_candidates and b.ctid = any (array(select old_row_id from candidate_blocks))
              union all
              select b.ctid, b.*, generate_series(0, 127)
              from runs, tidemark_out."takings_1_blocks" as b
              where not runs.reads_candidates) as r
where get_byte(r._codes, _slot) <> 255) as r
    left join tidemark_in."sales" as i on i._seq = r._seq and case
        when not runs.reads_candidates then true
        -- An input row is the same in both runs, so it causes nothing. It is read only to show it or to place it.
        when runs.lists_events or runs.old_is_placed_by_input
            then i._seq between (select min(first_seq) from candidate_blocks)
                                  and (select max(last_seq) from candidate_blocks)
        else false end
    left join tidemark_in."shops" as d1 on d1._seq = r."_shops_seq"
    where r._segment = any (runs.old_segments) and true
),

-- Where rows change: whether each id has a standing row in the old run, or was last taken out by a deletion.
old_ids as (
    select _event_id, bool_or(counted) as stands,
           max(replacing_index) = max(replacing_index) filter (where outcome = 'cancelled') as last_cancelled
    from old_events
    where false
    group by _event_id
),

-- The old run's windows, apart from those that it shares with the other run.
old_results as materialized (
    select E'city,window_end,window_start'::text as key_names, r._status as status,
           (r."window_start")::timestamptz as k1,
           (r."window_end")::timestamptz as k2,
           (r."city")::text as k3,
           (r."n")::bigint as v1,
           (r."total")::numeric as v2
    from runs, tidemark_out."takings_1_windows" as r
    where r._segment = any (runs.old_unshared_segments)
      and (not runs.windows_only or r.window_end > runs.ends_after and r.window_end <= runs.ends_by)
),

-- Each counted event, once for each tumbling or sliding window that contains its time and was still open.
old_assigned as (
    select *, window_start + interval '0 hours 60.000000 seconds' as window_end
    from (select *, date_bin(interval '0 hours 60.000000 seconds', _event_time, timestamptz 'epoch' + interval '0 hours 0.000000 seconds') as window_start
          from old_events
          where counted) as started
    where closed_until is null or window_start + interval '0 hours 60.000000 seconds' > closed_until
),

-- An event contributes to each window that took it.
old_contributions as (
    select _seq, E'city,window_end,window_start'::text as key_names, distinct_values,
           (window_start)::timestamptz as k1,
           (window_end)::timestamptz as k2,
           (k3)::text as k3,
           (v1)::bigint as v1,
           (v2)::numeric as v2
    from runs, old_assigned
    where not runs.windows_only or window_end > runs.ends_after and window_end <= runs.ends_by
),

-- The new run's events in full: what became of each, what its lookups found, and what it gives to the result.
-- Under one definition, only the candidates are read.
new_events as materialized (
    select r._seq,
           coalesce(r."_event_id", i."id"::text) as _event_id,
           coalesce(r."_event_time", i."at"::timestamptz) as _event_time,
           E'sales'::text as stream,
           ('{"accepted","late","backfilled","duplicate","missing","filtered","invalid","future"}'::text[])[r._code % 16 + 1] as outcome,
           r._code <= 2 as reached_operator,
           r._code in (0) and not false as counted,
           -- Where rows change: whether a later row took this one out, and its own index if it took out an earlier one.
           false as replaced,
           null::bigint as replacing_index,
           -- These three are for the rows of an upstream: see given_rows.sql.
           null::bigint as given, null::jsonb as upstream_key, null::bigint as counted_index,
           -- The sliding windows that end by this time had closed when the event arrived.
           null::timestamptz as closed_until,
           -- The event gives a count_distinct no figure to show, but the count can change with these values.
           -- So can an aggregate that goes by time, if clock offsets are restated.
           null::jsonb as distinct_values,
           r."_shops_seq" as version1,
           to_jsonb(row(d1."city")) as found1,
           (null)::timestamptz as k1,
           (null)::timestamptz as k2,
           (d1."city")::text as k3,
           (1)::bigint as v1,
           (i."amount")::numeric as v2
    from runs
    cross join (
        select r.ctid as _row_id, r._segment, r._code::integer,
               r._arrival_index as _first_index, r._arrival_index as _last_index,
               r."_arrival_index",
               r."_seq",
               r."_event_time",
               r."_watermark_before",
               r."_watermark_after",
               r."_shops_seq",
               r."_event_id"
        from tidemark_out."takings_1_events" as r
        cross join runs
        left join candidates as c on c._seq = r._seq and runs.reads_candidates
        -- The row id finds a candidate at once. A row and a block can have the same id, so the join is needed too.
        where case when runs.reads_candidates
                   then r.ctid = any (array(select new_row_id from candidate_blocks)) and c._seq is not null
                   else true end
        union all
        select _row_id, _segment, get_byte(r._codes, _slot), _first_index, _last_index,
               coalesce(r."_arrival_index"[get_byte(r._positions, _slot)], r._first_index + get_byte(r._positions, _slot)),
               ((r._block << 7) + _slot),
               r."_event_time"[get_byte(r._positions, _slot)],
               r._watermarks[get_byte(r._before, _slot)],
               r._watermarks[get_byte(r._after, _slot)],
               nullif(r."_shops_seq"[_slot], 0),
               r."_event_id"[get_byte(r._positions, _slot)]
        from (select b.ctid as _row_id, b.*, unnest(c.slots) as _slot
              from runs, candidate_blocks as c
              join tidemark_out."takings_1_blocks" as b on b.ctid = c.new_row_id and b._block = c._block
              where runs.reads_candidates and b.ctid = any (array(select new_row_id from candidate_blocks))
              union all
              select b.ctid, b.*, generate_series(0, 127)
              from runs, tidemark_out."takings_1_blocks" as b
              where not runs.reads_candidates) as r
where get_byte(r._codes, _slot) <> 255) as r
    left join tidemark_in."sales" as i on i._seq = r._seq and case
        when not runs.reads_candidates then true
        -- An input row is the same in both runs, so it causes nothing. It is read only to show it or to place it.
        when runs.lists_events or runs.new_is_placed_by_input
            then i._seq between (select min(first_seq) from candidate_blocks)
                                  and (select max(last_seq) from candidate_blocks)
        else false end
    left join tidemark_in."shops" as d1 on d1._seq = r."_shops_seq"
    where r._segment = any (runs.new_segments) and true
),

-- Where rows change: whether each id has a standing row in the new run, or was last taken out by a deletion.
new_ids as (
    select _event_id, bool_or(counted) as stands,
           max(replacing_index) = max(replacing_index) filter (where outcome = 'cancelled') as last_cancelled
    from new_events
    where false
    group by _event_id
),

-- The new run's windows, apart from those that it shares with the other run.
new_results as materialized (
    select E'city,window_end,window_start'::text as key_names, r._status as status,
           (r."window_start")::timestamptz as k1,
           (r."window_end")::timestamptz as k2,
           (r."city")::text as k3,
           (r."n")::bigint as v1,
           (r."total")::numeric as v2
    from runs, tidemark_out."takings_1_windows" as r
    where r._segment = any (runs.new_unshared_segments)
      and (not runs.windows_only or r.window_end > runs.ends_after and r.window_end <= runs.ends_by)
),

-- Each counted event, once for each tumbling or sliding window that contains its time and was still open.
new_assigned as (
    select *, window_start + interval '0 hours 60.000000 seconds' as window_end
    from (select *, date_bin(interval '0 hours 60.000000 seconds', _event_time, timestamptz 'epoch' + interval '0 hours 0.000000 seconds') as window_start
          from new_events
          where counted) as started
    where closed_until is null or window_start + interval '0 hours 60.000000 seconds' > closed_until
),

-- An event contributes to each window that took it.
new_contributions as (
    select _seq, E'city,window_end,window_start'::text as key_names, distinct_values,
           (window_start)::timestamptz as k1,
           (window_end)::timestamptz as k2,
           (k3)::text as k3,
           (v1)::bigint as v1,
           (v2)::numeric as v2
    from runs, new_assigned
    where not runs.windows_only or window_end > runs.ends_after and window_end <= runs.ends_by
),

-- The rows of the result that were added, removed or changed.
differences as materialized (
    select row_number() over () as id, o.status as old_status,
           coalesce(o.key_names, n.key_names) as key_names,
           case when o.key_names is null then 'added' when n.key_names is null then 'removed' else 'changed' end as change,
           coalesce(o.k1, n.k1) as k1,
           coalesce(o.k2, n.k2) as k2,
           coalesce(o.k3, n.k3) as k3,
           o.v1 as old_v1, n.v1 as new_v1,
           o.v2 as old_v2, n.v2 as new_v2
    from runs, old_results as o
    full join new_results as n
        on o.key_names = n.key_names
       and coalesce(o.k1, 'infinity') = coalesce(n.k1, 'infinity')
       and coalesce(o.k2, 'infinity') = coalesce(n.k2, 'infinity')
       and array[o.k3] = array[n.k3]
    where (o.key_names is null or n.key_names is null
       or o.v1 is distinct from n.v1 and (abs(o.v1::numeric - n.v1) <= runs.tolerance) is not true
       or o.v2 is distinct from n.v2 and (abs(o.v2::numeric - n.v2) <= runs.tolerance) is not true)
      and (not runs.windows_only or coalesce(o.status, n.status) is not null)
      and (runs.settled_until is null or o.status <> 'pending' or coalesce(o.k2, n.k2) <= runs.settled_until)
),

-- The contributions that were added, removed or changed. If the definitions place or aggregate events differently,
-- an equal contribution can still give another result (the same 4, to a sum and to a max), so all are kept.
-- Those to windows that end after the last difference are left out at once.
changed_contributions as materialized (
    select coalesce(o._seq, n._seq) as _seq,
           coalesce(o.key_names, n.key_names) as key_names,
           case when o.key_names is null then 'added' when n.key_names is null then 'removed' else 'changed' end as change,
           coalesce(o.k1, n.k1) as k1,
           coalesce(o.k2, n.k2) as k2,
           coalesce(o.k3, n.k3) as k3,
           o.v1 as old_v1, n.v1 as new_v1,
           o.v2 as old_v2, n.v2 as new_v2
    from runs, (select * from old_contributions as c where (c.k2 <= (select max(k2) from differences)) is not false) as o
    full join (select * from new_contributions as c where (c.k2 <= (select max(k2) from differences)) is not false) as n
        on o._seq = n._seq
       and o.key_names = n.key_names
       and coalesce(o.k1, 'infinity') = coalesce(n.k1, 'infinity')
       and coalesce(o.k2, 'infinity') = coalesce(n.k2, 'infinity')
       and array[o.k3] = array[n.k3]
    where o.key_names is null or n.key_names is null
       or o.distinct_values is distinct from n.distinct_values
       or o.v1 is distinct from n.v1
       or o.v2 is distinct from n.v2
       or not runs.same_placement or not runs.same_aggregates
),

-- Those of them that are in a row that differs, with that difference's id.
behind_differences as materialized (
    select n.id, o.*
    from changed_contributions as o
    join differences as n
        on o.key_names = n.key_names
       and coalesce(o.k1, 'infinity') = coalesce(n.k1, 'infinity')
       and coalesce(o.k2, 'infinity') = coalesce(n.k2, 'infinity')
       and array[o.k3] = array[n.k3]
),

-- Gives each changed contribution (c) a cause, from what became of its event in the two runs (o and n).
-- To add a cause, write its predicate below, and give it a place in this CASE. The first that holds wins.
classified as (
    select c.*,
           case
               when is_from_other_stream then 'definition'
               when is_upstream          then 'upstream'
               when is_voided            then 'voided'
               when is_cancelled         then 'cancelled'
               when is_amended           then 'amended'
               when is_new_event         then 'new_event'
               when is_duplicate         then 'duplicate'
               when is_moved             then 'dimension'
               when is_lateness          then 'lateness'
               when is_too_far_ahead     then 'definition'
               when is_dimension         then 'dimension'
               when is_merged            then 'merged'
               when is_definition        then 'definition'
           end as cause,
           coalesce(n._event_id, o._event_id) as _event_id,
           coalesce(n._event_time, o._event_time) as _event_time,
           o.outcome as old_outcome, array[o.version1]::bigint[] as old_version_seqs,
           n.outcome as new_outcome, array[n.version1]::bigint[] as new_version_seqs,
           coalesce(n.upstream_key, o.upstream_key) as upstream_key,
           o.counted_index as old_index, n.counted_index as new_index,
           suspect, upstream,
           case when is_moved then moved_by end as moved_by, o._event_time as old_time, n._event_time as new_time
    from runs, behind_differences as c
    left join old_events as o on o._seq = c._seq
    left join new_events as n on n._seq = c._seq
    left join old_ids as oi on oi._event_id = coalesce(o._event_id, n._event_id)
    left join new_ids as ni on ni._event_id = coalesce(o._event_id, n._event_id),

    -- Runs made by Tidemark 0.1 did not record the versions that were looked up for a stopped event.
    lateral (select not (o.reached_operator or runs.old_keeps_stopped_lookups)
                 or not (n.reached_operator or runs.new_keeps_stopped_lookups) as versions_unrecorded) as stopped,

    -- The dimension that holds the clock offsets, if both runs read it alike and it gave the event different times.
    lateral (select case when runs.same_placement and o._seq = n._seq and o._event_time is distinct from n._event_time
                         then null::text end as moved_by) as moved,

    -- Lookups go by number, from 1. For lookup 2, version2 is the _seq of the version that it found, and found2 holds
    -- the selected values, as the fields f1, f2, ... in the order of their names.
    lateral (select
        -- The first lookup that found other values in the columns that decided the event's fate.
        case
            when o.reached_operator and n.reached_operator then case
                when o.version1 is distinct from n.version1 and (o.found1 -> 'f1' is distinct from n.found1 -> 'f1') then 1
                else null::integer end
            when versions_unrecorded then 1
            when 'missing' in (o.outcome, n.outcome) then null::integer
            when 'filtered' in (o.outcome, n.outcome) then null::integer
            else null::integer
        end as suspect,
        -- For each lookup: the earlier one that gave it another key or time, or else itself. If a shop moves, the
        -- lookup of its city's tax finds another rate, but it is the shop's dimension that changed.
        array[1]::integer[] as upstream
    ) as suspected,

    lateral (select
        -- definition: only one run has the event, because the other does not read its stream.
        (o._seq is null and n.stream <> all (runs.old_streams)
            or n._seq is null and o.stream <> all (runs.new_streams)
        ) as is_from_other_stream,

        -- upstream: the pipeline that both runs read gave only one of them this row, or gave them other values,
        -- or other times because a clock offset was restated.
        ((o.given is distinct from n.given or n.given is not null and moved_by is not null)
            and (o.stream = n.stream) is not false
        ) as is_upstream,

        -- voided: one run lacks the event, because its load was voided before that run's cut.
        (o._seq is null and c._seq <@ runs.old_voided
            or n._seq is null and c._seq <@ runs.new_voided
        ) as is_voided,

        -- cancelled: only one run has taken the event out, and there its id ended with a deletion.
        (o.counted and n.replaced and ni.last_cancelled and not ni.stands
            or n.counted and o.replaced and oi.last_cancelled and not oi.stands
        ) as is_cancelled,

        -- amended: only one run has taken the event out, or one run lacks it and counts another row of its id.
        (o.counted and n.replaced or n.counted and o.replaced
            or o._seq is null and oi.stands or n._seq is null and ni.stands
        ) as is_amended,

        -- new_event: the event is in the cut of only one run, which can be either.
        (o._seq is null or n._seq is null) as is_new_event,

        -- duplicate: only one run dropped the event as a duplicate.
        ((o.outcome = 'duplicate') <> (n.outcome = 'duplicate')) as is_duplicate,

        -- dimension: its clock offset was restated. That is not the cause if other rules stopped it in only one run.
        (moved_by is not null and (runs.same_rules or o.reached_operator = n.reached_operator)) as is_moved,

        -- lateness: the event reached the operator in both runs, and one refused it as late. With sliding windows,
        -- a run can also accept the event, yet leave it out of this window, which had closed.
        ('late' in (o.outcome, n.outcome) and o.reached_operator = n.reached_operator
            or runs.same_placement and o.reached_operator and n.reached_operator
                and c.k2 <= case c.change when 'added' then o.closed_until
                                          when 'removed' then n.closed_until end
        ) as is_lateness,

        -- definition: one run rejected the event as too far in the future, by the limit that its definition sets.
        ('future' in (o.outcome, n.outcome)) as is_too_far_ahead,

        -- dimension: the runs define the same lookups, and one of them found something else that mattered.
        (runs.same_lookups and case
            -- The event went through in both runs, with other looked-up values.
            when o.reached_operator and n.reached_operator then runs.same_placement and suspect is not null
            -- A required lookup found no version in one run.
            when 'missing' in (o.outcome, n.outcome) then true
            -- The same rules stopped the event in only one run, so they must have read other values.
            else runs.same_rules and o.reached_operator <> n.reached_operator
                and (suspect is not null or versions_unrecorded)
            end
        ) as is_dimension,

        -- merged: both runs count the event in the same group, but in sessions with different bounds.
        (runs.old_has_sessions and runs.same_placement and o.counted and n.counted and c.change <> 'changed'
            and o.k1 is not distinct from n.k1
            and o.k2 is not distinct from n.k2
            and o.k3 is not distinct from n.k3
        ) as is_merged,

        -- definition: nothing in the data explains the change, and the definitions differ.
        (not runs.same_definition) as is_definition
    ) as predicates
),

-- For the cause 'dimension': the lookup to blame, and the _seq of the version that it found in each run.
-- The culprit is found by going upstream from the suspect, as in upstream[upstream[suspect]] for three lookups.
blamed as materialized (
    select *,
           case when is_moved then moved_by else (array[E'shops']::text[])[culprit] end as lookup,
           old_version_seqs[culprit] as old_version_seq,
           new_version_seqs[culprit] as new_version_seq
    from (select *, cause = 'dimension' and moved_by is not null as is_moved,
                 case when cause = 'dimension' and moved_by is null then suspect end as culprit
          from classified
          where cause is not null and exists (select from differences)) as traced
),

-- The blamed versions, as the old run's lookups show them. The first SELECT gives the columns their types.
old_versions as (
    select null::text as lookup, null::bigint as _seq, null::timestamptz as _arrived_at, null::jsonb as content
    where false
    union all
    select E'shops', _seq, _arrived_at, to_jsonb(_version)
    from (select "shop", "city", _arrived_at, _seq
          from tidemark_in."shops"
          where _seq in (select old_version_seq from blamed)) as _version
),

-- The blamed versions, as the new run's lookups show them. The first SELECT gives the columns their types.
new_versions as (
    select null::text as lookup, null::bigint as _seq, null::timestamptz as _arrived_at, null::jsonb as content
    where false
    union all
    select E'shops', _seq, _arrived_at, to_jsonb(_version)
    from (select "shop", "city", _arrived_at, _seq
          from tidemark_in."shops"
          where _seq in (select new_version_seq from blamed)) as _version
),

-- A run does not record the version that gave an event its clock offset, so the time that it gave is shown instead.
listed as (
    select b.*, n._arrived_at as recorded_at,
           case when b.is_moved and old_time is not null then jsonb_build_object('event_time', old_time)
                else o.content end as old_version,
           case when b.is_moved and new_time is not null then jsonb_build_object('event_time', new_time)
                else n.content end as new_version
    from blamed as b
    left join old_versions as o on o.lookup = b.lookup and o._seq = b.old_version_seq
    left join new_versions as n on n.lookup = b.lookup and n._seq = b.new_version_seq
)

select k1,
       k2,
       k3,
       change,
       cause,
       case when _seq > 0 then _seq end,
       _event_id,
       _event_time,
       old_v1,
       new_v1,
       old_v2,
       new_v2,
       old_outcome,
       new_outcome,
       lookup,
       old_version,
       new_version,
       recorded_at
from listed
order by k1, k2, k3, case when listed._seq < 0 then _event_time end, upstream_key, listed._seq;
