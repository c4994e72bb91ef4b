-- The rows of the rules in sql/alarms/rules/, as the run that published this warehouse worked them out. They hold only
-- if state.is_judged is set. docs/sql.md explains the columns.
create table internal.rule_alarms (
    urgency integer,
    topic varchar,
    kind varchar,
    subject varchar,
    how_many bigint,
    what varchar,
    detail varchar,
    query varchar,
    size double,
    began_at timestamptz,
    ended_at timestamptz,
    whom struct(owners varchar[], users varchar[], groups varchar[], schedds varchar[], dag_paths varchar[]),
    hits struct(execute_host varchar, site varchar, owner varchar, workflow varchar),
    examples struct(cluster_id bigint, proc_id bigint, schedd varchar)[]
)
