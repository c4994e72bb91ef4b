-- One row per sample of a negotiator's accounting, and submitter or group. Amounts are slot weights: cores, by
-- default.
-- public: yes
-- dated by: sampled_at
-- days from: share_records.sampled_at
-- export: daily
-- handed over: is_own_share(name, is_group)
-- column sampled_at: When the collector was asked; of a saved dump, when its ads were last updated.
-- column name: As the negotiator has it: group.user@domain, or a group. <none> is the root of all groups.
-- column is_group: Whether it is a group.
-- column priority: The effective priority; lower is better.
-- column quota: A group's effective quota.
-- column requested: What a group's jobs ask for.
-- column in_use: What its jobs hold.
-- column negotiator: The negotiator's name. Each of a pool's negotiators keeps its own accounts.
select * exclude (stream) from internal.share_records
where in_period(sampled_at)
