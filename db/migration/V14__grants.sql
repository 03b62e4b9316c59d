-- What 'tidemark grant' has given is kept in PostgreSQL's own privileges, so it follows a role that is renamed, and
-- goes with DROP OWNED. A role that may select from this empty view reads every pipeline, also those that come later.
-- Each pipeline that has readers of its own has such a view too, in tidemark_out.
create view tidemark_store.every_pipeline as select where false;

create function tidemark_store.readers_view(of_pipeline text) returns text
    language sql stable strict
    return 'readers_' || left(encode(sha256(convert_to(of_pipeline, 'UTF8')), 'hex'), 16);
grant execute on function tidemark_store.readers_view to public;

create view tidemark.grants as
select pg_get_userbyid(held.grantee)::text as role, given.access, given.name
from (select 'tidemark_store' as schema, 'every_pipeline' as relation, 'read' as access, null as name
      union all
      select 'tidemark_out', tidemark_store.readers_view(name), 'read', name from tidemark_store.pipelines
      union all
      select 'tidemark_in', name, 'write', name from tidemark_store.inputs) as given
join pg_class on relnamespace = given.schema::regnamespace and relname = given.relation
cross join aclexplode(relacl) as held
where held.grantee not in (0, relowner) and held.grantor = relowner
  and held.privilege_type = case given.access when 'read' then 'SELECT' else 'INSERT' end;
comment on view tidemark.grants is 'Each pipeline that a role may read, and each input that it may write';
comment on column tidemark.grants.role is 'The role';
comment on column tidemark.grants.access is 'read or write';
comment on column tidemark.grants.name is 'The pipeline or the input; NULL for every pipeline';
