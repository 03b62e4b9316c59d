-- The rows that make a dimension hold, at each of some times, exactly the keys and values that are listed for it.
with _stored as (
    select distinct on (${key}, ${start}) * from ${kept} as _kept
    order by ${key}, ${start}, _arrived_at desc, _seq desc
),
_listed as (
    select distinct on (${key}, ${start}) * from ${staged} order by ${key}, ${start}
),
-- A key may have to end at the first time that follows any of its rows, and at a stored row's own time.
_may_end as (
    select ${key_and} (select array_agg(_time order by _time) from ${times})[
               width_bucket(${start}, (select array_agg(_time order by _time) from ${times})) + 1] as ${start}
    from (select ${key_and} ${start} from _stored union all select ${key_and} ${start} from _listed) as _rows
    union all
    select ${key_and} ${start} from _stored where ${start} in (select _time from ${times})
),
_absent as (
    select * from _may_end where ${start} is not null
    except
    select ${key_and} ${start} from _listed
),
_rows as (
    select ${columns}, false as _is_new from _stored
    union all
    select ${columns}, true from _listed
    union all
    select ${ended}, true from _absent
),
-- Each key's stored and new rows in order. A new one is needed only if it differs from the row before it.
_compared as (
    select *, case when ${deleted} is not true then row(${content}) end as _state,
           lag(case when ${deleted} is not true then row(${content}) end) over by_start as _state_before,
           lag(${arrival}) over by_start as _arrival_before
    from _rows
    window by_start as (partition by ${key} order by ${start}, _is_new)
)
select ${values} from _compared where _is_new and _state is distinct from _state_before
