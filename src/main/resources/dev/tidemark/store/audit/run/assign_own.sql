-- Each counted event, with the window that was stored for it, because it has a time zone of its own.
${side}_assigned as (
    select *, own_window_start as window_start, own_window_end as window_end
    from ${side}_events
    where counted
),
