-- One row per entry of the lake's journal and alarm that its run saw, or found to be over. An entry without any has one
-- row, in which alarm_id is NULL. queries/memory/next_records.sql explains the columns.
create table internal.alarm_records (
    entry bigint,
    seen_at timestamptz,
    data_at timestamptz,
    alarm_id varchar,
    kind varchar,
    topic varchar,
    subject varchar,
    urgency integer,
    what varchar,
    detail varchar,
    how_many bigint,
    state varchar,
    changed_in bigint,
    least_size double,
    first_seen_at timestamptz,
    first_data_at timestamptz,
    last_data_at timestamptz,
    incident bigint,
    began_at timestamptz,
    latest_at timestamptz,
    ended_at timestamptz,
    hits struct(execute_host varchar, site varchar, owner varchar, workflow varchar),
    jobs bigint,
    whom struct(owners varchar[], users varchar[], groups varchar[], schedds varchar[], dag_paths varchar[]),
    lost_core_hours double
)
