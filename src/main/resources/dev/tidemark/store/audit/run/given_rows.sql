-- The rows that the ${side} run got from its upstream, with the columns of events.sql. A window can be given many times,
-- and is listed once: with the values that count, and with the outcome and the content of the last that was given.
${side}_events as materialized (
    select distinct on (r._identity)
           r._identity as _seq,
           ${event_id} as _event_id,
           ${event_time} as _event_time,
           ${stream} as stream,
           first_value(${outcome}) over newest_first as outcome,
           ${reached_operator} as reached_operator,
           ${counted} and not ${replaced} as counted,
           false as replaced,
           null::bigint as replacing_index,
           first_value(hashtextextended(row(${content}, ${replaced} or ${outcome} = 'cancelled')::text, 0))
               over newest_first as given,
           ${upstream_key} as upstream_key,
           case when ${counted} and not ${replaced} then r._arrival_index end as counted_index,
           ${closed_until} as closed_until,
           ${distinct_values} as distinct_values,
           ${columns}
    from runs
    cross join (select r.*, ${identity} as _identity, ${first_key} as _first_key from ${event_table} as r) as r
    left join candidates as c on c._seq = r._identity and runs.reads_candidates${join_replaced}
${joins}
    where r._segment = any (runs.${side}_segments)
      and case when runs.reads_candidates then c._seq is not null else true end
      and case when runs.reads_candidates
               then (r._first_key between (select min(first_key) from ${side}_touched)
                                      and (select max(first_key) from ${side}_touched)) or r._first_key is null
               else true end
    window newest_first as (partition by r._identity order by r._seq desc)
    order by r._identity, counted desc, r._seq desc
),

-- The upstream has decided which rows were amended or cancelled, and its own diff says so.
${side}_ids as (
    select null::text as _event_id, false as stands, false as last_cancelled where false
),
