-- For the cause 'dimension': the lookup to blame, and the _seq of the version that it found in each run.
-- The culprit is found by going upstream from the suspect, as in upstream[upstream[suspect]] for three lookups.
blamed as materialized (
    select *,
           (array[${lookup_names}]::text[])[culprit] as lookup,
           old_version_seqs[culprit] as old_version_seq,
           new_version_seqs[culprit] as new_version_seq
    from (select *, case when cause = 'dimension' then ${furthest_upstream} end as culprit
          from classified
          where cause is not null and exists (select from differences)) as traced
),

${old_versions}

${new_versions}

listed as (
    select b.*, o.content as old_version, n.content as new_version, n._arrived_at as recorded_at
    from blamed as b
    left join old_versions as o on o.lookup = b.lookup and o._seq = b.old_version_seq
    left join new_versions as n on n.lookup = b.lookup and n._seq = b.new_version_seq
)

select ${output_columns}
from listed
order by ${keys}, case when listed._seq < 0 then _event_time end, upstream_key, listed._seq
