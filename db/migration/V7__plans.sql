-- The program fills this column for the versions that exist already, in the same transaction.
alter table tidemark_store.pipeline_versions add column plan jsonb;

comment on column tidemark_store.pipeline_versions.plan is
    'The relations and columns of this version''s results, and the edition of the rules that its runs follow';
