-- One row, with how the last run ended (if known), whether the warehouse is behind the lake, and any error in reading
-- either.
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
