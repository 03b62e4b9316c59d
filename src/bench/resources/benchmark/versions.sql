-- Ten versions of each of :keys activities, spread over :days days.
select k * 10 + v as version_id, 'act-' || lpad(k::text, length(:keys::text), '0') as activity_id, valid_from,
       coalesce(lead(valid_from) over (partition by k order by v), '2027-01-01') as valid_to, city
from (select k, v, 'city-' || lpad(floor(random() * 200)::text, 3, '0') as city,
             case when v = 0 then timestamptz '2025-12-01'
                  else timestamptz '2026-01-01' + interval '1 ms' * floor((v - 0.5 + random()) * 8640000 * :days) end as valid_from
      from generate_series(0, :keys - 1) as k, generate_series(0, 9) as v) as versions
