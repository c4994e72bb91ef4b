-- Waits by size of request.
-- layout: own
with labelled as ( -- noqa: ST03
    select *, size_of(cores, gpus, memory_mb) as label from internal.served_waits
)

select * from summed_waits('labelled')
order by starts desc, label asc
