-- One row per group of jobs that went wrong in the same way. `diagnoses` names a table with the columns of
-- job_diagnoses_of, and `unit` is the column within whose values jobs are grouped, such as cluster_id.
-- A row has the columns of one job of its group, whose advice suits them all; but its command acts on every job.
-- column job_ids: The group's jobs, such as "21.0-11, 21.14".
-- column members: The same jobs, as a list.
create macro grouped_diagnoses(diagnoses, unit) as table
    with keyed as materialized (
        select
            *,
            hash(
                schedd, owner, struct_extract(own, unit), cause, remedy, is_queued, exit_code, exit_signal, hold_code,
                signature(headline), mending.fault, mending.blamed_host, mending.step, mending.old_value,
                -- Jobs that asked for the same need not agree on the new number, because the largest serves them all.
                list_transform(mending.changes, lambda change: change[3] || regexp_replace(change[4], '^\d+$', ''))
            ) as group_key
        from query_table(diagnoses) as own
    ),

    stretches as (
        select group_key, cluster_id, min(proc_id) as low, max(proc_id) as high
        from (
            select
                group_key, cluster_id, proc_id,
                proc_id - dense_rank() over (partition by group_key, cluster_id order by proc_id) as stretch
            from keyed
        ) as numbered
        group by group_key, cluster_id, stretch
    ),

    clusters as (
        select
            group_key,
            cluster_id,
            list(concat(cluster_id, '.', low, '-' || nullif(high, low)) order by low) as ranges,
            concat('ClusterId == ', cluster_id, ' && (', concat_ws(
                ' || ',
                string_agg('ProcId >= ' || low || ' && ProcId <= ' || high, ' || ' order by low) filter (
                    where high > low
                ),
                'member(ProcId, {' || string_agg(low, ',' order by low) filter (where high = low) || '})'
            ), ')') as condition
        from stretches
        group by group_key, cluster_id
    ),

    chosen as (
        select
            group_key,
            flatten(list(ranges order by cluster_id)) as ranges,
            string_agg(condition, ' || ' order by cluster_id) as conditions,
            case when count(*) > 1 then '(' || conditions || ')' else conditions end as condition
        from clusters
        group by group_key
    ),

    summed as (
        select
            group_key,
            count(*) as jobs,
            list({
                'cluster_id': cluster_id, 'proc_id': proc_id, 'global_job_id': global_job_id
            } order by cluster_id, proc_id) as members,
            case when count(distinct node) = 1 then min(node) end as only_node,
            list_sort(list_distinct(list(mending.file))) as files,
            min(failed_at) as first_failed_at,
            max(failed_at) as last_failed_at
        from keyed
        group by group_key
    ),

    examples as (
        select * from keyed
        qualify row_number() over (
            partition by group_key order by try_cast(mending.changes[1][4] as double) desc, cluster_id asc, proc_id asc
        ) = 1
    ),

    with_command as (
        select
            *,
            queue_command(
                mending.step,
                chosen_jobs(
                    schedd,
                    case
                        when jobs <= 6
                            then array_to_string(
                                list_transform(members, lambda job: job['cluster_id'] || '.' || job['proc_id']), ' '
                            )
                    end,
                    condition, hold_code, only_node, global_job_id is not null
                ),
                mending.changes
            ) as command
        from examples
        inner join summed using (group_key)
        inner join chosen using (group_key)
    )

    select
        * exclude (group_key, mending, only_node, files, ranges, conditions, condition, command)
        replace (
            command as next_command,
            concat_ws(
                ' ',
                case
                    when len(files) > 1
                        then format(
                            'This holds for each of {:,} files ({}{}):', len(files),
                            array_to_string(files[:5], ', '), case when len(files) > 5 then ' and others' else '' end
                        )
                end,
                mending.advice_words, command
            ) as advice
        ),
        concat(array_to_string(ranges[:5], ', '), case when len(ranges) > 5 then ' and others' end) as job_ids
    from with_command
