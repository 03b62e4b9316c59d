-- The inputs have no index to join by, and the planner cannot know how many events differ, so every join is hashed.
-- More memory gains little, and a parallel join must fit in the 64 MB of shared memory that a container has by default.
create or replace function ${function}(a integer, b integer, tolerance numeric default 0)
    returns setof ${function}_row
    language plpgsql stable strict security definer
    set search_path = pg_catalog, pg_temp
    set timezone = 'UTC'
    set jit = off
    set work_mem = '12MB'
    set hash_mem_multiplier = 1
    set enable_nestloop = off
    set enable_mergejoin = off
    as ${body};
comment on function ${function} is ${comment};
comment on type ${function}_row is ${comment}
