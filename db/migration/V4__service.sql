-- db-scheduler's table: one row for each scheduled pipeline, with the schedule's text as its data.
create table tidemark_store.firings (
    task_name            text        not null,
    task_instance        text        not null,
    task_data            bytea,
    execution_time       timestamptz not null,
    picked               boolean     not null,
    picked_by            text,
    last_success         timestamptz,
    last_failure         timestamptz,
    consecutive_failures integer,
    last_heartbeat       timestamptz,
    version              bigint      not null,
    priority             smallint,
    primary key (task_name, task_instance)
);

create table tidemark_store.idempotency_keys (
    input        text    not null,
    key          text    not null,
    content_hash text    not null,
    load_id      bigint references tidemark_store.loads, -- NULL if the rows were dropped
    routed       boolean not null,
    dropped      bigint  not null,
    primary key (input, key)
);

create table tidemark_store.drops (
    input      text        not null references tidemark_store.inputs,
    row_count  bigint      not null,
    dropped_at timestamptz not null default now()
);

create view tidemark.drops as
select input, row_count as rows, dropped_at from tidemark_store.drops;
comment on view tidemark.drops is 'One row for each append that was dropped under overload';
