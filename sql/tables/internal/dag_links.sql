-- One row per PARENT ... CHILD statement. Every child waits for every parent.
create table internal.dag_links (
    dag_path varchar,
    link bigint,
    parents varchar[],
    children varchar[],
    is_weak boolean
)
