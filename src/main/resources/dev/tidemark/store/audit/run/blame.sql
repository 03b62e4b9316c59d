    -- Runs made by Tidemark 0.1 did not record the versions that were looked up for a stopped event.
    lateral (select not (o.reached_operator or runs.old_keeps_stopped_lookups)
                 or not (n.reached_operator or runs.new_keeps_stopped_lookups) as versions_unrecorded) as stopped,

    -- The dimension that holds the clock offsets, if both runs read it alike and it gave the event different times.
    lateral (select case when runs.same_placement and o._seq = n._seq and o._event_time is distinct from n._event_time
                         then ${offset_dimension}::text end as moved_by) as moved,

    -- Lookups go by number, from 1. For lookup 2, version2 is the _seq of the version that it found, and found2 holds
    -- the selected values, as the fields f1, f2, ... in the order of their names.
    lateral (select
        -- The first lookup that found other values in the columns that decided the event's fate.
        case
            when o.reached_operator and n.reached_operator then ${changed_the_result}
            when versions_unrecorded then ${only_lookup}
            when 'missing' in (o.outcome, n.outcome) then ${found_nothing}
            when 'filtered' in (o.outcome, n.outcome) then ${changed_the_filter}
            else ${changed_any_rule}
        end as suspect,
        -- For each lookup: the earlier one that gave it another key or time, or else itself. If a shop moves, the
        -- lookup of its city's tax finds another rate, but it is the shop's dimension that changed.
        array[${upstream}]::integer[] as upstream
    ) as suspected,
