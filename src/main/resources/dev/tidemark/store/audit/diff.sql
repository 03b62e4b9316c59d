-- Each difference, with the causes of the events behind it. One that no event explains is put down to the
-- definitions if they differ. Failing that, a timeline can only have changed with its dimensions.
listed as (
    select d.*,
           coalesce(c.causes, case when not runs.same_definition then '{definition}'::text[]
                                   when runs.old_is_timeline then '{dimension}'
                                   else '{}' end) as causes
    from runs, differences as d
    left join (select id, array_agg(distinct cause order by cause) as causes
               from classified
               -- The last two conditions are tested once. If either fails, no event is read.
               where cause is not null and (select finds_causes from runs) and exists (select from differences)
               group by id) as c using (id)
)

select ${output_columns}
from listed
order by ${keys}, change
