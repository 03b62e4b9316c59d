-- The job of baseline.sql in DuckDB. Times are microseconds since 2000, as a binary COPY has them.
create table enriched as
select seq, event_time, amount, version_id, city, window_start,
       (case when highest - window_start >= 3690000000 then 2
             when highest - window_start >= 90000000 then 1 else 0 end)::bigint as lateness
from (select *, event_time - event_time % 60000000 as window_start,
             max(event_time) over (rows between unbounded preceding and current row) as highest
      from events) as e
join dim as d on d.activity_id = e.activity_id and event_time >= valid_from and event_time < valid_to;

create view looked_up as select seq, version_id, city, lateness from enriched;

create table windows as
select window_start, city, count(*) as n, sum(amount)::bigint as total
from enriched where lateness < 2 group by 1, 2;

create view corrections as
select seq, window_start, city, n - count(*) over later + 1 as n, (total - sum(amount) over later + amount)::bigint as total
from enriched join windows using (window_start, city) where lateness = 1
window later as (partition by window_start, city order by seq desc rows unbounded preceding);

create view refused as select seq, event_time, window_start from enriched where lateness = 2;
