-- Each counted event, once for each tumbling or sliding window that contains its time and was still open.
${side}_assigned as (
    select *, window_start + ${size} as window_end
    from (select *, ${starts} as window_start
          from ${side}_events
          where counted) as started
    where closed_until is null or window_start + ${size} > closed_until
),
