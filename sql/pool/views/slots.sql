-- One row per slot in its machine's latest snapshot, if that is current.
-- public: yes
-- column state: The slot's state, such as claimed; offline if its machine is powered off.
-- column site: The value of the first attribute listed in the setting attributes.machine_site that the slot has.
-- column is_backfill: Whether it offers the resources of the machine's other slots while those are unused.
select slot, machine, site, state, slot_type, resources, snapshot_at, is_backfill from internal.latest_slots
