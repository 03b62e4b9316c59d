-- For the cause 'dimension': the lookup to blame, and the _seq of the version that it found in each run.
-- The culprit is found by going upstream from the suspect, as in upstream[upstream[suspect]] for three lookups.
blamed as materialized (
    select *,
           case when is_moved then moved_by else (array[${lookup_names}]::text[])[culprit] end as lookup,
           old_version_seqs[culprit] as old_version_seq,
           new_version_seqs[culprit] as new_version_seq
    from (select *, cause = 'dimension' and moved_by is not null as is_moved,
                 case when cause = 'dimension' and moved_by is null then ${furthest_upstream} end as culprit
          from classified
          where cause is not null and exists (select from differences)) as traced
),

${old_versions}

${new_versions}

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

select ${output_columns}
from listed
order by ${keys}, case when listed._seq < 0 then _event_time end, upstream_key, listed._seq
