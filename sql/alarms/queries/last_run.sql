-- One row: how the last run ended, if that is known, and how the lake and the warehouse stand.
select
    $command::varchar as command,
    to_timestamp($ended_at::double) as ended_at,
    $status::varchar as status,
    $error::varchar as error,
    $is_under_way::boolean as is_under_way,
    $has_unloaded_runs::boolean as has_unloaded_runs,
    $has_unloaded_news::boolean as has_unloaded_news,
    $lake_error::varchar as lake_error,
    $warehouse_error::varchar as warehouse_error
