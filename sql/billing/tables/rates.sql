-- The [[rate]] tables of the settings.
create table internal.rates (
    from_day date,
    acct_group varchar,
    gpu_model varchar,
    core_hour decimal(18, 8),
    gpu_hour decimal(18, 8),
    memory_gib_hour decimal(18, 8),
    currency varchar
)
