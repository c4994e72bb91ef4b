-- One row per topic that `condorlake notices --send` has mailed to an owner, with whether the batch then improved.
-- public: yes
-- column sent_at: When the mail server took the mail.
-- column topic: held, failed, dag, unmatchable, memory or cores.
-- column batch: The jobs' batch name, or else their program. For the topic dag, the DAG file.
-- column jobs: The jobs that the mail told of. For the topic dag, the root causes.
-- column remedy: As in dag_diagnoses; or lower_cpus.
-- column figure_before: By topic: the share of the batch's jobs that had failed in the week before; its held jobs; its
--   unmatchable jobs; its mean request in MiB or cores; or 1 for a DAG that failed.
-- column figure_after: The same for the two weeks after: of jobs submitted and ended in them, of the last snapshot in
--   them, or of the DAG's last execution that ended in them. NULL if there is none.
-- column has_improved: Whether that figure has halved, or a request has fallen by a tenth. NULL while it is not known.
with sent as materialized (
    select *, data_at + interval 336 hour as until_at, row_number() over () as place from internal.notice_records
    where
        sent_at is not null and in_period(sent_at) and is_own(owner, null::varchar, getvariable('acct_group')::varchar)
        and (getvariable('acct_group') is null or owner in (select own.owner from internal.owners_of_group as own))
),

ended as (
    select
        sent.place,
        jobs.submitted_at > sent.data_at as is_after,
        case sent.topic
            when 'memory' then jobs.request_memory_mb
            when 'cores' then jobs.request_cpus
            else
                case exit_outcome(jobs.exit_code, jobs.exit_signal, jobs.success_exit_code)
                    when 'succeeded' then 0 else 1
                end
        end as figure
    from internal.job_records as jobs
    inner join
        sent
        on jobs.owner = sent.owner and batch_of(jobs.batch_name, jobs.executable) is not distinct from sent.batch
    where
        sent.topic in ('failed', 'memory', 'cores')
        and jobs.ended_at between sent.since_at and case when is_after then sent.until_at else sent.data_at end
),

of_ended as (
    select
        place,
        avg(figure) filter (where not is_after) as figure_before,
        avg(figure) filter (where is_after) as figure_after
    from ended
    group by place
),

last_snapshots as (
    select sent.place, times.schedd, max(times.snapshot_at) as snapshot_at
    from sent
    inner join internal.snapshot_times as times
        on sent.data_at < times.snapshot_at and sent.until_at >= times.snapshot_at and times.schedd in sent.schedds
    where sent.topic in ('held', 'unmatchable') and not times.is_stray and not times.is_retirement
    group by all
),

of_queues as (
    select sent.place, sent.jobs as figure_before, count(queued.cluster_id) as figure_after
    from sent
    inner join last_snapshots using (place)
    left join internal.queue_records as queued
        on
            last_snapshots.snapshot_at = queued.snapshot_at and last_snapshots.schedd = queued.schedd
            and sent.owner = queued.owner
            and batch_of(queued.batch_name, queued.executable) is not distinct from sent.batch
            and case
                when sent.topic = 'held' then queued.status = 'held' and not is_intended_hold(queued.hold_code)
                else queued.status = 'idle' and sent.data_at >= queued.submitted_at
            end
    group by sent.place, sent.jobs, sent.schedds
    having count(distinct last_snapshots.schedd) = len(sent.schedds)
),

of_dags as (
    select
        sent.place,
        1 as figure_before,
        (arg_max(runs.status, runs.last_line_at) <> 'succeeded')::integer as figure_after
    from sent
    inner join internal.dagman_executions as runs on sent.batch = runs.dag_path
    where
        sent.topic = 'dag'
        and runs.status <> 'running'
        and runs.last_line_at > sent.data_at
        and runs.last_line_at <= sent.until_at
    group by sent.place
),

figures as (
    select * from of_ended
    union all
    select * from of_queues
    union all
    select * from of_dags
)

select
    sent.sent_at,
    sent.owner,
    sent.topic,
    sent.batch,
    sent.jobs,
    sent.remedy,
    figures.figure_before,
    figures.figure_after,
    figures.figure_after <= case when sent.topic in ('memory', 'cores') then 0.9 else 0.5 end * figures.figure_before
        as has_improved
from sent
left join figures using (place)
order by sent.sent_at desc, sent.owner asc, sent.topic asc, sent.batch asc
