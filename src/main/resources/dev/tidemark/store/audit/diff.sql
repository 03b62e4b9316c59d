-- Each difference, with the causes of the events behind it. One that no event explains is put down to the
-- definitions if they differ. Failing that, a timeline can only have changed with its dimensions.
listed as (
    select d.*,
           coalesce(case when runs.cause_search = 'skimmed' and not runs.candidates_suffice
                          and (not runs.same_placement or not runs.same_aggregates and d.change = 'changed')
                         -- The events that were not read would have added this.
                         then array(select distinct unnest(c.causes || '{definition}') order by 1)
                         else c.causes end,
                    case when not runs.same_definition then '{definition}'::text[]
                         when runs.old_is_timeline then '{dimension}'
                         else '{}' end) as causes
    from runs, differences as d
    left join (select id, array_agg(distinct cause order by cause) as causes
               from classified
               -- The last two conditions are tested once. If either fails, no event is read.
               where cause is not null and (select cause_search <> 'none' from runs) and exists (select from differences)
               group by id) as c using (id)
)

select ${output_columns}
from listed
order by ${keys}, change
