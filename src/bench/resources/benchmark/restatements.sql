-- A new version for every tenth activity, valid from within the hour before event number :first.
select 'act-' || lpad(k::text, length(:keys::text), '0') as activity_id,
       timestamptz '2026-01-01' + interval '1 ms' * floor(:first * 86400000.0 * :days / :rows - random() * 3600000) as valid_from,
       timestamptz '2027-01-01' as valid_to,
       'city-' || lpad(floor(random() * 200)::text, 3, '0') as city
from (select floor(random() * 10)::int as lowest) as draw, generate_series(lowest, :keys - 1, 10) as k
