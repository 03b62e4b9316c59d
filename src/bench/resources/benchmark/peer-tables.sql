-- Where Flink and DuckDB put their results: the relations of baseline.sql. As Tidemark does, they store only what
-- they add to an event, and a view joins the event's own columns.
create table looked_up (seq bigint, version_id bigint, city text, lateness bigint);
create view enriched as select * from events join looked_up using (seq);
create table windows (window_start timestamptz, city text, n bigint, total bigint);
create table corrections (seq bigint, window_start timestamptz, city text, n bigint, total bigint);
create table refused (seq bigint, event_time timestamptz, window_start timestamptz);
