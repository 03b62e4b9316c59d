-- The inputs have no index to join by, and the planner cannot know how many events differ, so every join is hashed.
-- Joins are made in the order in which they are written, so that events are narrowed before their inputs are joined.
-- More memory gains little, and a parallel join must fit in the 64 MB of shared memory that a container has by default.
create or replace function ${function}(${parameters})
    returns ${result}
    language plpgsql stable security definer ${on_null}
    set search_path = pg_catalog, pg_temp
    set timezone = 'UTC'
    set jit = off
    set work_mem = '12MB'
    set hash_mem_multiplier = 1
    set enable_nestloop = off
    set enable_mergejoin = off
    set join_collapse_limit = 1
    as ${body}
