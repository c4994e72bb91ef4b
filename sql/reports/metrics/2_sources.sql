-- The sources that are expected every night, and the last 20 that were given by hand.
with sources as (
    select * from report.sources
    qualify is_expected or row_number() over (partition by is_expected order by checked_at desc, source asc) <= 20
)

select
    'source_last_read_timestamp_seconds' as metric, 'When the source was last read whole; 0 if never.' as help,
    coalesce(floor(epoch(read_at)), 0) as value, source
from sources
union all
select 'source_up', '1 if the last read of the source was whole.', (error is null)::integer, source
from sources
order by metric, source
