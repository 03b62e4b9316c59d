-- One step down a chain. The level before has listed some of this pipeline's rows, each with the revision that the old
-- and the new reader count. This level lists the rows behind those, whose shares therefore add up to the differences.
wanted${level} as materialized (
    select distinct _upstream_key as key, _old_index, _new_index
    from level${previous}
    where _cause in ('upstream', 'published')
), old${level} as materialized (
${old_members}
), new${level} as materialized (
${new_members}
), listed${level} as materialized (
    select ${listed_key} as _key, ${listed_member} as _member,
           _change, _cause, _seq, _event_id, _event_time,
           _old_outcome, _new_outcome, _lookup, _old_version, _new_version, _recorded_at
    from ${diff_events} as e
), level${level} as materialized (
    select _key,
           case when o._index is null and n._index is null then listed._change
                when o._index is null then 'added' when n._index is null then 'removed' else 'changed' end as _change,
           -- What this pipeline's own diff does not list is alike in both its runs, but reached only one of the readers.
           -- Or else it has only another time, which a diff of rows does not compare.
           coalesce(_cause, case when o._index is null or n._index is null then 'published'
                                 when ${is_moved_here} then 'dimension' else 'upstream' end) as _cause,
           coalesce(n._seq, o._seq, listed._seq) as _seq,
           coalesce(n._event_id, o._event_id, listed._event_id) as _event_id,
           coalesce(n._event_time, o._event_time, listed._event_time) as _event_time,${shares}
           _old_outcome, _new_outcome, _lookup, _old_version, _new_version, _recorded_at,
           coalesce(n._upstream_key, o._upstream_key) as _upstream_key, o._index as _old_index, n._index as _new_index
    from old${level} as o
    full join new${level} as n using (_key, _member)
    full join (select * from listed${level} where _key in (select key from wanted${level})) as listed using (_key, _member)
    where ${is_behind}
)
