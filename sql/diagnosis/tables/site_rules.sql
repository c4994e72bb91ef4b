-- One row per [[rule]] of the settings, with its place among them. Each load writes them anew.
create table internal.site_rules (
    place integer,
    pattern varchar,
    code integer,
    subcode integer,
    exit_code bigint,
    remedy varchar,
    advice varchar,
    link varchar
)
