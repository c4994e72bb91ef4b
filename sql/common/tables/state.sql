-- One row: what the warehouse was built from, and by which program. Each load writes it anew.
-- column loaded_through: The last batch of the lake that it holds.
-- column loaded_before: While a load runs, the last batch whose records it does not load.
-- column lineage: Identifies the lake, so that another lake with the same number of batches is not mistaken for it.
-- column fingerprints: JSON: for each exported relation, a digest that stays the same while loads only add records.
-- column own_views: The names of the operator's own views.
-- column is_judged: Whether the table rule_alarms is that of this warehouse's records.
create table internal.state (
    loaded_through bigint,
    loaded_before bigint,
    lineage varchar,
    version varchar,
    timezone varchar,
    keep_days double,
    fingerprints varchar,
    own_views varchar[],
    is_judged boolean
)
