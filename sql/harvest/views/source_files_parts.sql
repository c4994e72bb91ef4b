-- One row per file of the export of source_files. Each has the files that were last read in some 365 runs, so a night
-- seldom changes any but the last. There is always one, even if it has no rows.
with runs as (
    select run, bit_xor(hash(path, kind, records, run)) as version from internal.read_files
    group by run
    union all
    select 0, 0
)

select
    case when run < 365 then 'all' else 'runs-from-' || run // 365 * 365 end as part,
    bit_xor(version)::varchar as version,
    list(run::varchar) as members
from runs
group by part
