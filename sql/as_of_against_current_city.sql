-- What would a plain join to today's city have got wrong?
--
-- Sign-ups by the city that their activity was in when they happened, against the city that it is in now. The latter
-- is each activity's last version by valid_from, and then by arrival; voided loads are not left out of it.
-- Written for the demo's database: change the pipeline (signups_by_city), the dimension (activities), its key
-- (activity), its valid_from (since) and the column (city). Needs the right to read the dimension.
with today as (
    select distinct on (activity) activity, city
    from tidemark_in.activities
    order by activity, since desc, _arrived_at desc, _seq desc
)
select e.city as city_then, today.city as city_now, count(*) as signups, sum(e.fee) as revenue
from tm_signups_by_city.enriched as e
left join today using (activity)
where e._outcome = 'accepted'
group by e.city, today.city
order by e.city, today.city;
