-- Events number :first to :last, at a rate of :rows in :days days, on :keys activities.
-- 90% of events are within 30 s of order, 9% up to 10 min late, 1% up to 2 h late.
select g::bigint as seq,
       'evt-' || substr(md5(g::text), 1, 16) as event_id,
       timestamptz '2026-01-01' + interval '1 ms' * floor(g * 86400000.0 * :days / :rows - case
           when r < 0.9 then u * 30000
           when r < 0.99 then 30000 + u * 570000
           else 600000 + u * 6600000 end) as event_time,
       'act-' || lpad(floor(random() * :keys)::text, length(:keys::text), '0') as activity_id,
       (1 + floor(random() * 10000))::bigint as amount
from (select generate_series(:first, :last) as g, random() as r, random() as u offset 0) as draws
