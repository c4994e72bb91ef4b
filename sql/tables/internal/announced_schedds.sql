-- One row per address at which a schedd's own ad has placed it.
create table internal.announced_schedds (
    address varchar,
    schedd varchar
)
