-- One row per file that a plugin transferred, according to epoch history. Transfers that epoch history lacks come from
-- the ads of finished or held jobs, with one row per job, direction and protocol.
-- public: yes
-- dated by: started_at
-- days from: job_records.last_started_at, held_jobs.last_started_at, plugin_transfers.started_at
-- export: daily
-- handed over: all
-- column direction: input or output.
-- column protocol: In lower case; cedar is HTCondor's own.
-- column endpoint: The server that a plugin reached, else the host or first folder of the URL. NULL in a row from a
--   job's ad.
-- column files: Files moved or tried.
-- column bytes: Bytes moved.
-- column seconds: How long it took. NULL in a row from the ad of a job that used several protocols or started several
--   times.
-- column bytes_per_second: Bytes divided by seconds.
-- column is_success: Whether it worked. NULL if the job's ad cannot tell.
-- column error: The error message from the plugin or from HTCondor.
-- column started_at: When it began. In a row from a job's ad, when the job's last attempt began.
-- column url: The file, for a plugin transfer.
with ads as not materialized (
    select
        global_job_id, schedd, cluster_id, proc_id, owner, acct_user, acct_group, dag_path, site, starts,
        last_started_at, usage, status, hold_code, hold_reason, is_removed_while_held as is_held
    from internal.job_records
    where in_period(last_started_at)
    union all by name
    select *, true as is_held from internal.held_jobs
    where in_period(last_started_at)
),

-- Find the clusters of the chosen period first, so that a query for a short period reads few rows.
clusters as materialized (
    select cluster_id from internal.plugin_transfers
    where in_period(started_at)
    union
    select cluster_id from internal.plugin_transfers
    semi join ads using (cluster_id)
),

attempts as (
    select * from internal.attempts
    semi join clusters using (cluster_id)
),

by_plugin as (
    select
        plugin_transfers.* exclude (stream, position, occurrence, attempt),
        coalesce(streams.schedd, attempts.schedd, transfer_streams.schedd) as schedd,
        1 as files,
        attempts.global_job_id, attempts.owner, attempts.acct_user, attempts.acct_group, attempts.dag_path,
        attempts.site
    from internal.plugin_transfers
    semi join clusters using (cluster_id)
    inner join internal.streams using (stream)
    left join internal.transfer_streams using (stream)
    left join attempts
        on
            plugin_transfers.cluster_id = attempts.cluster_id and plugin_transfers.proc_id = attempts.proc_id
            and plugin_transfers.attempt = attempts.attempt
            and plugin_transfers.started_at >= attempts.slot_started_at - interval 5 minute
            and (plugin_transfers.started_at > attempts.ended_at + interval 5 minute) is not true
            and (coalesce(streams.schedd, transfer_streams.schedd) <> attempts.schedd) is not true
    qualify row_number() over (
        partition by
            plugin_transfers.stream, plugin_transfers.position, plugin_transfers.direction, plugin_transfers.url,
            plugin_transfers.started_at, plugin_transfers.occurrence
        order by attempts.schedd
    ) = 1
),

directions as (
    select
        * exclude (usage),
        unnest(['input', 'output']) as direction,
        unnest([usage.input_totals, usage.output_totals]) as totals,
        unnest([
            seconds_between(usage.input_started_at, usage.input_ended_at),
            seconds_between(usage.output_started_at, usage.output_ended_at)
        ]) as all_seconds,
        unnest([13, 12]) as failure_code
    from ads
),

listed as (
    select
        *,
        is_held and hold_code = failure_code as has_failed,
        coalesce(nullif(lower(regexp_extract(hold_reason, 'using protocol (\w+)', 1)), ''), 'cedar') as failed_protocol,
        list_transform(
            string_split(lower(totals), 'filescounttotal')[:-2], lambda before: split_part(before, ' ', -1)
        ) as counted,
        case
            when has_failed and list_contains(counted, failed_protocol) is not true
                then list_append(counted, failed_protocol)
            else counted
        end as protocols
    from directions
),

by_protocol as (
    select *, unnest(protocols) as protocol from listed
),

by_ad as (
    select
        global_job_id, schedd, cluster_id, proc_id, owner, acct_user, acct_group, dag_path, site, direction, protocol,
        last_started_at as started_at,
        ad_total(totals, protocol || 'filescounttotal') as files,
        ad_total(totals, protocol || 'sizebytestotal') as bytes,
        case when len(protocols) = 1 and starts <= 1 then all_seconds end::double as seconds,
        case when has_failed and protocol = failed_protocol then false when status = 'completed' then true end
            as is_success,
        case when not is_success then hold_reason end as error
    from by_protocol
    anti join by_plugin using (schedd, cluster_id, proc_id, direction, protocol)
),

every_transfer as (
    select * from by_plugin
    union all by name
    select * from by_ad
)

select
    schedd, cluster_id, proc_id, direction, protocol, endpoint, files, bytes, seconds, is_success, error,
    ratio(bytes, seconds) as bytes_per_second,
    started_at, url, global_job_id, owner, site
from every_transfer
anti join internal.job_pairs on every_transfer.global_job_id = job_pairs.uncounted_id
where in_scope(started_at, schedd, owner, acct_user, acct_group, dag_path)
