-- One row per sample of machines, site and resource. A sample that found no machine has one row: no cpus.
-- public: yes
-- dated by: sampled_at
-- days from: capacity_parts.sampled_at, streams.modified_at
-- export: daily
-- column sampled_at: When the collector was asked; of a saved dump, when it last heard from one of the slots.
-- column site: The first of the setting attributes.machine_site that the slots have.
-- column total: What the slots offer, in the row's unit. Backfill slots and machines that are powered off are
--   left out.
select sampled_at, pool, site, resource, total, in_use, resource_unit(resource) as unit from internal.samples
