-- The blamed versions, as the ${side} run's lookups show them. The first SELECT gives the columns their types.
${side}_versions as (
    select null::text as lookup, null::bigint as _seq, null::timestamptz as _arrived_at, null::jsonb as content
    where false${of_each_lookup}
),
