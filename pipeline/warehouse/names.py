"""The names that an operator's extra columns and own views cannot have.

These lists never grow. A column or view that a later release adds gives way to an operator's of the same name, so
that their queries keep their meaning.
"""

from collections.abc import Iterable

from ..errors import UsageError

RESERVED_COLUMNS = frozenset(
    """accounting_group allocated_cpus allocated_disk_kb allocated_gpus allocated_memory_mb attempt batch_name
    cluster_id committed_seconds cpu_seconds cpus_usage dag_path dagman_cluster_id desired_sites
    disk_usage_kb ended_at executable execute_host exit_code exit_signal global_job_id gpus_usage
    has_cms_task hold_code hold_reason holds is_dagman is_memory_request_derived is_removed_while_held
    job_type last_started_at last_wall_seconds max_walltime_minutes memory_usage_mb node other_resources
    owner proc_id remove_reason request_cpus request_disk_kb request_gpus request_memory_mb routed_from
    schedd site slot snapshot_at source started_at starts status status_changed_at submitted_at
    submitter_job_id universe wall_seconds workflow""".split()
)
RESERVED_VIEWS = frozenset(
    """attention counted_jobs dag_attempts dag_critical_path dag_diagnoses dag_edges dag_executions dag_nodes
    dag_runs delay_breakdown delay_medians delay_medians_daily delay_percentiles disagreements event_names
    events failed_jobs failure_causes failure_signatures hold_codes hold_summary host_health idle_jobs
    ingest_issues ingest_runs job_ads job_attempts job_delays job_runs job_story job_waste jobmanager_ratios
    jobmanager_summary jobmanager_summary_daily jobmanager_totals jobs known_jobs machine_resources
    memory_suggestions nightly_changes node_totals overview overview_alert_groups overview_alerts
    overview_tables queue queue_snapshots resource_summary resource_usage slots snapshots source_files
    source_health waste""".split()
)
WITH_EXTRA_COLUMNS = ("jobs", "job_runs", "queue", "queue_snapshots", "counted_jobs")


def check_extra_columns(columns: Iterable[str]) -> None:
    if taken := sorted(RESERVED_COLUMNS.intersection(columns)):
        raise UsageError(f'settings: column "{taken[0]}" is built in; give [columns] another name')
