-- One row per host or site that a run of the last 24 hours blamed for failures. As those failures pass out of the
-- night, the last of them no longer show the place to be at fault, and must not then be blamed on their owners.
select distinct hits.execute_host, hits.site from internal.alarm_records
where
    coalesce(hits.execute_host, hits.site) is not null
    and last_data_at > pool_now() - interval 24 hour and last_data_at <= pool_now()
