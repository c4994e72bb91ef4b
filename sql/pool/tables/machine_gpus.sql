-- One row per machine and model of GPU that it has had, with the time of the first snapshot that shows it.
-- write: merge by (machine, gpu_model) prefer (seen_at asc)
-- about host: machine
-- column gpu_model: NULL if the machine has several models, or does not name its model.
select
    machine,
    case when count(gpu_model) = count(*) and min(gpu_model) = max(gpu_model) then min(gpu_model) end as gpu_model,
    min(heard_at) as seen_at
from new_slots
where
    machine is not null and not is_short
    and greatest(resource_named(resources, 'gpus').slot_total, resource_named(resources, 'gpus').amount) > 0
group by stream, dump, machine
