-- Each counted event, with its session. An event opens a session if it comes a whole gap or more after the one before
-- it. Arrival order does not matter here, because a run accepts no event that overlaps a closed session.
${side}_assigned as (
    select *, max(_event_time) over (partition by ${group}, window_start) + ${gap} as window_end
    from (select *, max(_event_time) filter (where opens_session)
                        over (partition by ${group} order by _event_time) as window_start
          from (select *, coalesce(_event_time >= lag(_event_time) over (partition by ${group} order by _event_time)
                                                  + ${gap}, true) as opens_session
                from ${side}_events
                where counted) as chained) as started
),
