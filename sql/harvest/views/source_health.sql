-- One row per source: a path given to a harvest, a collector, a schedd, or a source of another machine.
-- public: yes
-- personal: source
-- column source: A path, or MACHINE:PATH, or collector:ADDRESS, or schedd:NAME.
select *
from source_health_of(
    'internal.source_checks', 'internal.ingest_runs', (select thresholds.stale_hours from internal.thresholds)
)
