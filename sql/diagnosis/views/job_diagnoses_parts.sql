-- One row per file in which job_diagnoses is exported, with the first and the last cluster that it holds. A file has
-- about 100,000 rows at most. Its version changes with anything that could change one of them.
-- A job's diagnosis depends on the records of its cluster. In an incident, it also depends on the jobs that ended on
-- that day, on the days next to it, and on the incident's edge_days.
with words as materialized (
    select job, hash(job_words) as mark from internal.job_words
),

records as (
    select
        cluster_id, hash(stream, position) as mark, ended_at as first_at, ended_at as last_at,
        status = 'removed' or exit_code <> 0 or exit_signal is not null as may_have_row
    from internal.job_records
    union all
    select
        timelines.cluster_id, hash(timelines, node_jobs.dag_path), timelines.first_event_at, timelines.last_event_at,
        coalesce(timelines.exit_code <> 0, true)
    from internal.timelines
    left join internal.node_jobs using (job_key)
    union all
    select
        cluster_id, hash(stream, position, snapshot_at), status_changed_at as first_at, status_changed_at as last_at,
        status = 'held'
    from internal.counted_queue
    union all by name
    select cluster_id, hash(stream, position, job_key, event_at, is_repeat) as mark from internal.event_copies
    union all by name
    select cluster_id, hash(stream, position) as mark from internal.queue_records
    union all by name
    select unnest([cluster_id, from_cluster]) as cluster_id, hash(job_pairs) as mark from internal.job_pairs
    union all by name
    select logged_cluster_id as cluster_id, hash(distant_node_logs) as mark from internal.distant_node_logs
    union all by name
    -- Output is stored under a GlobalJobId, or under the stream and position of an event.
    select try_cast(regexp_extract(job, '#(\d+)\.\d+(?:#\d*)?$', 1) as bigint) as cluster_id, mark from words
    union all by name
    select event_copies.cluster_id, words.mark from internal.event_copies
    inner join words
        on
            event_copies.stream = try_cast(split_part(words.job, ':', 1) as bigint)
            and event_copies.position = try_cast(split_part(words.job, ':', 2) as bigint)
    where event_copies.event_number in (5, 12)
),

-- A block is 1,024 cluster numbers.
blocks as materialized (
    select
        cluster_id >> 10 as block,
        sum(mark) as mark,
        count(*) filter (where may_have_row) as size,
        utc_day_of(min(first_at)) - 1 as first_day,
        utc_day_of(max(last_at)) + 1 as last_day
    from records
    where cluster_id is not null
    group by block
),

days as (
    select utc_day_of(ended_at) as utc_day, sum(hash(stream, position)) as mark from internal.job_records
    where exists (select 1 from internal.failing_places)
    group by utc_day
),

places as (
    select
        *,
        (
            select sum(days.mark) from days
            where list_contains(failing_places.edge_days, days.utc_day)
        ) as edge_mark,
        case when host is null and site is null then until_at end as edge_at
    from internal.failing_places
),

periods as (
    select distinct first_day, last_day from blocks
),

incidents as (
    select
        periods.*,
        sum(hash(
            places.host, places.site, places.has_several_owners, places.began_at, places.edge_at, places.edge_mark,
            least(epoch_us(places.until_at), (periods.last_day + 1) * 86400000000)
        )) + coalesce((
            select sum(days.mark) from days
            where days.utc_day between periods.first_day and periods.last_day
        ), 0) as incident_mark
    from periods
    inner join places
        on
            utc_day_of(places.began_at) < periods.last_day
            and utc_day_of(places.until_at) > periods.first_day
    group by periods.first_day, periods.last_day
),

-- Halving a range of blocks until it is small enough leaves every other file as it was.
ranges as (
    select blocks.block, bits.bits, sum(blocks.size) over (partition by bits.bits, blocks.block >> bits.bits) as size
    from blocks
    cross join range(31) as bits (bits)
),

placed as (
    select block, coalesce(max(bits) filter (where size <= 100000), 0) as bits from ranges
    group by block
)

select
    case
        when (select sum(every_block.size) from blocks as every_block) <= 100000 then 'all'
        else concat('clusters-from-', (block >> placed.bits) * (1024 << placed.bits))
    end as part,
    concat(
        sum(hash(blocks.mark, incidents.incident_mark)), ' ',
        (select sum(hash(schedd_machines)) from internal.schedd_machines)
    ) as version,
    min(block) * 1024 as first_value,
    max(block) * 1024 + 1023 as last_value
from blocks
inner join placed using (block)
left join incidents using (first_day, last_day)
group by part
