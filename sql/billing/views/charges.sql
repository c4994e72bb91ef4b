-- One row per row of usage_daily, with what its hours cost by the [[rate]] tables of the settings.
-- public: yes
-- dated by: day
-- days from: attempts.slot_started_at to slot_ended_at
-- export: daily
-- handed over: all
-- column day: The day on which the hours were used, in the connection's time zone.
-- column core_hours: Cores of each attempt's slot times its hours.
-- column gpu_hours: GPUs of each attempt's slot times its hours.
-- column cpu_hours: CPU time of the attempts for which it is known. It is not charged for.
-- column memory_gib_hours: Memory of each attempt's slot, in GiB, times its hours.
-- column estimated_core_hours: The part of core_hours that is estimated, as in usage_daily.
-- column core_hour_price: The price of a core-hour. NULL where no rate holds.
-- column gpu_hour_price: The price of a GPU-hour. NULL where no rate holds.
-- column memory_gib_hour_price: The price of a GiB-hour. NULL where no rate holds.
-- column cost: The hours times their prices, as an exact decimal that is not rounded. NULL where no rate holds.
select
    * exclude (core_hour, gpu_hour, memory_gib_hour),
    core_hour as core_hour_price,
    gpu_hour as gpu_hour_price,
    memory_gib_hour as memory_gib_hour_price,
    cost_of(core_hours, core_hour) + cost_of(gpu_hours, gpu_hour) + cost_of(memory_gib_hours, memory_gib_hour) as cost
from with_rate('internal.usage_daily', 'internal.rates')
