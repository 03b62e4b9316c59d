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
           o.outcome as old_outcome, array[${old_lookup_versions}]::bigint[] as old_version_seqs,
           n.outcome as new_outcome, array[${new_lookup_versions}]::bigint[] as new_version_seqs,
           coalesce(n.upstream_key, o.upstream_key) as upstream_key,
           o.counted_index as old_index, n.counted_index as new_index,
           suspect, upstream,
           case when is_moved then moved_by end as moved_by, o._event_time as old_time, n._event_time as new_time
    from runs, behind_differences as c
    left join old_events as o on o._seq = c._seq
    left join new_events as n on n._seq = c._seq
    left join old_ids as oi on oi._event_id = coalesce(o._event_id, n._event_id)
    left join new_ids as ni on ni._event_id = coalesce(o._event_id, n._event_id),

${blame}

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
                and ${window_end} <= case c.change when 'added' then o.closed_until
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
            and ${same_group}
        ) as is_merged,

        -- definition: nothing in the data explains the change, and the definitions differ.
        (not runs.same_definition) as is_definition
    ) as predicates
),
