-- Weighs each row of with_fault, which `with_cause` names, against other jobs. If they show that the execute host, its
-- site or the whole pool was failing, the fault becomes `place`. `of_other_jobs` is a sentence on what they show.
create macro with_other_jobs(with_cause) as table
    with judged as materialized (
        select
            *,
            -- A failing host makes jobs fail in these ways. It does not, say, make them use too much memory.
            last_host is not null and (
                fault like 'program%' or fault in (
                    'crash', 'crash_before_output', 'no_output', 'held_at_exit', 'no_command', 'cannot_start', 'killed',
                    'signalled', 'transfer', 'container', 'server', 'host', 'host_full', 'full', 'said_input'
                )
            ) as may_be_of_place
        from query_table(with_cause)
    ),

    doubtful as materialized (
        select trouble, schedd, cluster_id, submit_hour, owner, last_workflow, last_host, last_site, failed_at
        from judged
        where may_be_of_place
    ),

    recorded as materialized (
        select
            global_job_id, schedd, cluster_id, execute_host, submitted_at,
            exit_outcome(exit_code, exit_signal, success_exit_code) as outcome
        from internal.job_records
        semi join doubtful using (cluster_id)
    ),

    siblings as (
        select * from recorded
        union all
        select
            global_job_id, schedd, cluster_id, execute_host, first_event_at as submitted_at,
            exit_outcome(exit_code, exit_signal, success_exit_code) as outcome
        from internal.timelines
        semi join doubtful using (cluster_id)
        anti join recorded using (global_job_id)
    ),

    clusters as (
        select distinct schedd, cluster_id, submit_hour from doubtful
    ),

    -- A schedd that is set up anew uses its cluster ids again, so siblings must also be submitted at about one time.
    by_host as (
        select
            clusters.schedd, clusters.cluster_id, clusters.submit_hour, siblings.execute_host,
            count(*) filter (where siblings.outcome = 'failed') as failed,
            count(*) filter (where siblings.outcome = 'succeeded') as succeeded
        from siblings
        inner join clusters
            on
                siblings.cluster_id = clusters.cluster_id and siblings.schedd is not distinct from clusters.schedd
                and abs(epoch(siblings.submitted_at)::bigint // 3600 - clusters.submit_hour) <= 1
        group by all
    ),

    by_cluster as (
        select schedd, cluster_id, submit_hour, sum(failed) as all_failed, sum(succeeded) as all_succeeded from by_host
        group by all
    ),

    compared as (
        select
            doubtful.trouble,
            by_cluster.all_succeeded,
            coalesce(by_host.failed, 0) as failed_here,
            coalesce(by_host.succeeded, 0) as succeeded_here,
            by_cluster.all_failed - failed_here as failed_elsewhere,
            by_cluster.all_succeeded - succeeded_here as succeeded_elsewhere,
            failed_here >= greatest(3, 9 * succeeded_here) and succeeded_elsewhere >= 3 * failed_elsewhere
            and is_far_worse(
                failed_here, failed_here + succeeded_here, failed_elsewhere, failed_elsewhere + succeeded_elsewhere
            ) as is_host_worse
        from doubtful
        inner join by_cluster
            on
                doubtful.cluster_id = by_cluster.cluster_id and doubtful.schedd is not distinct from by_cluster.schedd
                and doubtful.submit_hour = by_cluster.submit_hour
        left join by_host
            on
                doubtful.cluster_id = by_host.cluster_id and doubtful.schedd is not distinct from by_host.schedd
                and doubtful.submit_hour = by_host.submit_hour and doubtful.last_host = by_host.execute_host
    ),

    covered as materialized (
        select
            doubtful.trouble, doubtful.owner, doubtful.last_workflow as workflow, spells.*,
            utc_day_of(doubtful.failed_at) as utc_day
        from doubtful
        inner join internal.failing_places as spells
            on
                doubtful.failed_at between spells.began_at and spells.until_at
                and (spells.host is null or doubtful.last_host = spells.host)
                and (spells.site is null or doubtful.last_site = spells.site)
        qualify row_number() over (partition by doubtful.trouble order by spells.host, spells.site, spells.began_at) = 1
    ),

    hit as (
        select *, unnest(list_distinct(list_concat(edge_days, [utc_day - 1, utc_day, utc_day + 1]))) as near_day
        from (select distinct * exclude (trouble) from covered) as own
    ),

    -- How the same work of the same owner did outside the incident: at its edges, and within a day of the failure.
    outside as (
        select
            hit.owner, hit.workflow, hit.began_at, hit.host, hit.site, hit.utc_day,
            avg((exit_outcome(exit_code, exit_signal, success_exit_code) = 'succeeded')::integer) as success_rate
        from internal.job_records
        inner join hit
            on
                job_records.owner = hit.owner and job_records.workflow = hit.workflow
                and utc_day_of(job_records.ended_at) = hit.near_day
        where
            job_records.ended_at between hit.began_at - interval 24 hour and hit.until_at + interval 24 hour
            and (
                job_records.ended_at not between hit.began_at and hit.until_at
                or job_records.execute_host <> hit.host or job_records.site <> hit.site
            )
        group by all
    ),

    in_incidents as (
        select
            covered.trouble,
            covered.host,
            -- An incident of few owners may be their own doing, unless their work succeeds outside it.
            coalesce(outside.success_rate > 0.5, covered.has_several_owners, false) as is_to_blame,
            concat(
                case
                    when covered.host is not null then 'It ran on ' || covered.host || ' while that host'
                    when covered.site is not null then 'It ran at ' || covered.site || ' while that site'
                    else 'It ran while the whole pool'
                end,
                ' was failing job after job.'
            ) as incident_words
        from covered
        left join outside
            on
                covered.owner = outside.owner and covered.workflow = outside.workflow
                and covered.began_at = outside.began_at and covered.utc_day = outside.utc_day
                and covered.host is not distinct from outside.host and covered.site is not distinct from outside.site
    )

    select
        judged.* replace (
            case when compared.is_host_worse or in_incidents.is_to_blame then 'place' else judged.fault end as fault
        ),
        nullif(concat_ws(
            ' ',
            in_incidents.incident_words,
            case
                when compared.is_host_worse
                    then format(
                        'Of its cluster, {:,} of {:,} jobs failed on {}, while {:,} of {:,} succeeded on other hosts.',
                        compared.failed_here, compared.failed_here + compared.succeeded_here, judged.last_host,
                        compared.succeeded_elsewhere::bigint,
                        (compared.succeeded_elsewhere + compared.failed_elsewhere)::bigint
                    )
                when compared.all_succeeded = 1 then 'One other job of its cluster succeeded.'
                when compared.all_succeeded > 1
                    then format('{:,} other jobs of its cluster succeeded.', compared.all_succeeded::bigint)
            end,
            case
                -- A log may give only the host's address.
                when not regexp_matches(judged.last_host, '^[\w.-]*[a-zA-Z][\w.-]*$') then null
                when compared.is_host_worse or (in_incidents.is_to_blame and in_incidents.host is not null)
                    then
                        'To keep away from that host, add `Machine =!= "'
                        || judged.last_host
                        || '"` to the requirements.'
            end
        ), '') as of_other_jobs
    from judged
    left join compared using (trouble)
    left join in_incidents using (trouble)
