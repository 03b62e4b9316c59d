-- Finds out why a lookup missed for some of its rows, and gives the first row with the most common cause.
with missed as materialized (
    select row_number() over () as number, *
    from (select ${row_keys} ${time} as time from (${events}) as event where ${is_miss} limit 200) as sample
),
versions as not materialized (
    select ${version_keys} ${start} as start, ${end} as stop, ${deleted} as deleted from ${dimension} as dimension
),
judged as (
    select m.number, min(v.start) as first_start, max(v.stop) filter (where v.start <= m.time) as last_stop,
           max(v.start) filter (where v.start <= m.time and m.time < v.stop) as valid_since,
           max(v.start) filter (where v.start <= m.time and m.time < v.stop and v.deleted) as deleted_since
    from missed as m left join versions as v on ${same_key}
    group by m.number
),
similar_keys as (
    select m.number, min(${version_key}) as key from missed as m join versions as v on ${similar_key} group by m.number
),
causes as (
    select m.number, ${row_key} as key, m.time, coalesce(s.key, (select ${version_key} from versions as v limit 1)) as other_key,
           case when ${key_is_null} or m.time is null     then 'null_value'
                when not exists (select from versions)    then 'no_rows'
                when first_start is null and s.key is null then 'unknown_key'
                when first_start is null                  then 'spelling'
                when last_stop is null                    then 'too_early'
                when valid_since is null                  then 'ended'
                when valid_since = deleted_since          then 'deleted'
                else 'hidden' end as cause,
           coalesce(valid_since, last_stop, first_start) as bound
    from missed as m join judged using (number) left join similar_keys as s using (number)
)
select cause, key, time, other_key, bound from causes order by count(*) over (partition by cause) desc, number limit 1
