"""The fields of an ad. An entry here becomes a described column of the tables of the kinds that it names.

The exceptions are the entries without a description: sql/jobs/tables/ works other columns out from those.
The fields named usage.* form one struct, which only the ledger of attempts and `transfers` read.
"""

from dataclasses import dataclass
from typing import Literal

Type = Literal["text", "integer", "real", "boolean", "time", "written", "label", "named"]


@dataclass(frozen=True)
class Field:
    name: str  # ends in its unit, if it has one
    # written: the text, not evaluated. label: read by labels.py, from the setting attributes.NAME. named: "NAME=NUMBER"
    type: Type
    attributes: str  # in order of preference
    kinds: str  # of ads, as kinds.py names them
    description: str | None = None


# In our SQL, the name of an operator's own column has this prefix, so that it cannot clash with one of ours.
EXTRA = "extra_"

_ANY_JOB = "jobs runs queue"
_JOB = "jobs queue"
_ENDED = "jobs runs"

# What `forget` keeps of an attempt in a log, by type. They are columns of the SQL macro attempts_in_logs.
_FORGOTTEN: dict[Type, str] = {
    "text": "global_job_id schedd outcome execute_host site grid_site gpu_model",
    "time": "first_event_at last_event_at logged_at job_ended_at queued_at input_started_at started_at ended_at",
    "integer": (
        "cluster_id proc_id attempt reason_code exit_code exit_signal input_seconds output_seconds run_cpu_seconds"
        " total_cpu_seconds run_sent_bytes run_received_bytes total_sent_bytes total_received_bytes"
    ),
    "real": (
        "request_cpus allocated_cpus request_memory_mb allocated_memory_mb memory_usage_mb request_gpus allocated_gpus"
        " gpus_usage"
    ),
}

FIELDS = (
    Field("global_job_id", "text", "GlobalJobId", _ANY_JOB, "The job's GlobalJobId. NULL for a job known only from a log."),
    Field("cluster_id", "integer", "ClusterId", f"{_ANY_JOB} transfers", "The job's cluster number on its schedd."),
    Field("proc_id", "integer", "ProcId", f"{_ANY_JOB} transfers", "The job's number within its cluster."),
    Field("owner", "text", "Owner", _ANY_JOB, "The job's owner."),
    Field("accounting_group", "text", "AccountingGroup AcctGroup", _ANY_JOB, "What the job is charged to (AccountingGroup), often group.user."),
    Field("acct_group", "label", "", _ANY_JOB, "The group that the negotiator charges, in lower case; or by the setting attributes.acct_group."),
    Field("acct_user", "label", "", _ANY_JOB, "The user whom the negotiator charges; or by the setting attributes.acct_user."),
    Field("project", "label", "", _ANY_JOB, "The job's project: by the setting attributes.project."),
    Field("status_code", "integer", "JobStatus", _JOB),
    # What it ran
    Field("universe", "label", "JobUniverse", _JOB, "The job's universe, such as vanilla."),
    Field("job_type", "label", "", _JOB, "The first of the setting attributes.job_type that the ad has."),
    Field("workflow", "label", "", _JOB, "The first of the setting attributes.workflow that the ad has."),
    Field("executable", "text", "Cmd", _JOB, "The job's program (Cmd)."),
    Field("batch_name", "text", "JobBatchName", _JOB, "The job's JobBatchName."),
    Field("node", "text", "DAGNodeName", _JOB, "The DAG node."),
    Field("dagman_cluster_id", "integer", "DAGManJobId", _JOB, "The cluster number of the DAGMan job in charge."),
    Field("nodes_log", "text", "DAGManNodesLog", _JOB),
    Field("cms_task", "text", "WMAgent_SubTaskName", "queue"),
    Field("submitter_job_id", "text", "SubmitterGlobalJobId", _JOB, "For a job that another schedd sent here, its GlobalJobId there."),
    Field("routed_from", "text", "RoutedFromJobId", _JOB, "For a job router's copy, the cluster.proc of the original."),
    Field("routed_to", "text", "RoutedToJobId", _JOB, "For a job that a job router has copied, the cluster.proc of the copy."),
    # When
    Field("submitted_at", "time", "QDate", _ANY_JOB, "When the job was submitted."),
    Field("started_at", "time", "JobStartDate", _JOB, "When it first started."),
    Field("last_started_at", "time", "JobCurrentStartDate JobStartDate", _ANY_JOB, "When the current or last attempt started."),
    Field("status_changed_at", "time", "EnteredCurrentStatus", "queue", "When the job entered its status."),
    Field("ended_at", "time", "CompletionDate EnteredCurrentStatus", "jobs", "When it ended. NULL if it has not."),
    Field("written_at", "time", "EpochWriteDate CompletionDate", "runs transfers"),
    Field("server_time", "time", "ServerTime", "queue"),
    # Where
    Field("site", "label", "", _ANY_JOB, "Where it ran: the first of the setting attributes.site that the ad has."),
    Field("desired_sites", "label", "", "queue", "The sites at which the job may run."),
    Field("slot", "text", "RemoteHost LastRemoteHost", _ANY_JOB),
    # How it went
    Field("attempt", "integer", "NumShadowStarts", "runs transfers", "Which attempt this is; the first is 1."),
    Field("starts", "integer", "NumJobStarts", _JOB, "Times that the job has started."),
    Field("holds", "integer", "NumHolds", "jobs", "Times that the job was held."),
    Field("is_signalled", "boolean", "ExitBySignal", _ENDED),
    Field("exit_code", "integer", "ExitCode", _ENDED, "The exit code. NULL after a signal or removal."),
    Field("exit_signal", "integer", "ExitSignal", _ENDED, "The signal that ended it."),
    Field("success_exit_code", "integer", "JobSuccessExitCode", _ANY_JOB, "The exit code that means success, if the job names one; else that is 0."),
    Field("exit_report", "written", "ToE", "runs"),
    Field("hold_code", "integer", "HoldReasonCode LastHoldReasonCode", _JOB, "HTCondor's code for the hold; see hold_codes. For a job that is no longer held, its last."),
    Field("hold_reason", "text", "HoldReason LastHoldReason", _JOB, "Why the job is held, or last was."),
    Field("remove_reason", "text", "RemoveReason", _JOB, "Why it was removed, and by whom."),
    # Time and resources
    Field("wall_seconds", "real", "RemoteWallClockTime", "jobs", "Seconds of all attempts (RemoteWallClockTime)."),
    Field("last_wall_seconds", "real", "LastRemoteWallClockTime", "jobs", "Seconds of the last attempt (LastRemoteWallClockTime)."),
    Field("committed_seconds", "real", "CommittedTime", "jobs", "Seconds of attempts that were not lost to eviction (CommittedTime)."),
    Field("max_walltime_minutes", "real", "MaxWallTimeMins", "queue", "The job's MaxWallTimeMins."),
    Field("user_cpu_seconds", "real", "RemoteUserCpu", _ENDED),
    Field("system_cpu_seconds", "real", "RemoteSysCpu", _ENDED),
    Field("request_cpus", "real", "RequestCpus", _JOB, "Cores requested."),
    Field("allocated_cpus", "real", "CpusProvisioned", "jobs", "Cores of the last slot."),
    Field("cpus_usage", "real", "CpusUsage", "jobs", "Mean cores busy. NULL if the job was never sampled."),
    Field("request_memory_mb", "integer", "RequestMemory", _JOB, "Memory requested, in MiB."),
    Field("allocated_memory_mb", "integer", "MemoryProvisioned", "jobs", "Memory of the last slot, in MiB."),
    Field("memory_usage_mb", "integer", "MemoryUsage", _ANY_JOB, "Peak memory used, in MiB. NULL if the job was never sampled."),
    Field("request_disk_kb", "integer", "RequestDisk", _JOB, "Disk requested, in KiB."),
    Field("allocated_disk_kb", "integer", "DiskProvisioned", "jobs", "Disk of the last slot, in KiB."),
    Field("disk_usage_kb", "integer", "DiskUsage_RAW DiskUsage", _JOB, "Disk used, in KiB."),
    Field("request_gpus", "real", "RequestGPUs", _JOB, "GPUs requested."),
    Field("allocated_gpus", "real", "GPUsProvisioned", "jobs", "GPUs of the last slot."),
    Field("gpus_usage", "real", "GPUsAverageUsage GPUsUsage", "jobs", "Mean GPUs busy."),
    # For the ledger: what a job's ad says of its latest attempt, where the kind's table has no column for it
    Field("usage.last_status_code", "integer", "LastJobStatus", _JOB),
    Field("usage.shadow_starts", "integer", "NumShadowStarts", _JOB),
    Field("usage.shadow_started_at", "time", "ShadowBday", "runs queue"),
    Field("usage.reconnects", "integer", "NumJobReconnects", _ANY_JOB),
    Field("usage.completions", "integer", "NumJobCompletions", _ANY_JOB),
    Field("usage.starts", "integer", "NumJobStarts", "runs"),
    Field("usage.hosts", "integer", "MaxHosts", _ANY_JOB),
    Field("usage.vacate_code", "integer", "VacateReasonCode", _ANY_JOB),
    Field("usage.vacate_subcode", "integer", "VacateReasonSubCode", _ANY_JOB),
    Field("usage.vacate_reason", "text", "VacateReason", _ANY_JOB),
    Field("usage.vacated_at", "time", "LastVacateTime", _ANY_JOB),
    Field("usage.input_started_at", "time", "JobCurrentStartTransferInputDate TransferInStarted", _ANY_JOB),
    Field("usage.input_ended_at", "time", "JobCurrentFinishTransferInputDate TransferInFinished", _ANY_JOB),
    Field("usage.output_started_at", "time", "JobCurrentStartTransferOutputDate TransferOutStarted", _ANY_JOB),
    Field("usage.output_ended_at", "time", "JobCurrentFinishTransferOutputDate TransferOutFinished", _ANY_JOB),
    Field("usage.input_totals", "written", "TransferInputStats", _JOB),
    Field("usage.output_totals", "written", "TransferOutputStats", _JOB),
    Field("usage.total_user_cpu_seconds", "real", "CumulativeRemoteUserCpu", "jobs"),
    Field("usage.total_system_cpu_seconds", "real", "CumulativeRemoteSysCpu", "jobs"),
    Field("usage.weighted_seconds", "real", "CumulativeSlotTime", _JOB),
    Field("usage.slot_weight", "real", "MachineAttrSlotWeight0", _JOB),
    Field("usage.wall_seconds", "real", "RemoteWallClockTime", "runs queue"),
    Field("usage.allocated_cpus", "real", "CpusProvisioned", "runs queue"),
    Field("usage.allocated_gpus", "real", "GPUsProvisioned", "runs queue"),
    Field("usage.allocated_memory_mb", "integer", "MemoryProvisioned", "runs queue"),
    Field("usage.gpus_usage", "real", "GPUsAverageUsage GPUsUsage", "runs queue"),
    Field("usage.holds", "integer", "NumHolds", "runs queue"),
    Field("usage.last_wall_seconds", "real", "LastRemoteWallClockTime", "queue"),
    Field("usage.user_cpu_seconds", "real", "RemoteUserCpu", "queue"),
    Field("usage.system_cpu_seconds", "real", "RemoteSysCpu", "queue"),
    Field("usage.is_signalled", "boolean", "ExitBySignal", _JOB),
    Field("usage.last_exit_code", "integer", "ExitCode", "queue"),
    Field("usage.last_exit_signal", "integer", "ExitSignal", "queue"),
    Field("usage.first_started_at", "time", "JobStartDate", "runs"),
    Field("usage.hold_code", "integer", "HoldReasonCode", "runs"),
    Field("usage.hold_reason", "text", "HoldReason", "runs"),
    Field("usage.request_cpus", "real", "RequestCpus", "runs"),
    Field("usage.request_gpus", "real", "RequestGPUs", "runs"),
    Field("usage.request_memory_mb", "integer", "RequestMemory", "runs"),
    Field("usage.universe", "label", "JobUniverse", "runs"),
    Field("usage.workflow", "label", "", "runs"),
    Field("usage.executable", "text", "Cmd", "runs"),
    Field("usage.gpu_model", "label", "", _ANY_JOB),
    # Why a job waits
    Field("usage.deferred_until", "time", "DeferralTime", _ANY_JOB),
    Field("usage.materialized_at", "time", "JobMaterializeDate", _ANY_JOB),
    Field("usage.factory_limit", "written", "JobMaterializeLimit JobMaterializeMaxIdle", _ANY_JOB),
    Field("usage.rejection", "text", "LastRejMatchReason", "queue"),
    Field("usage.rejected_at", "time", "LastRejMatchTime", "queue"),
    # The negotiator's accounting
    Field("negotiator", "text", "NegotiatorName", "accounting"),
    Field("is_group", "boolean", "IsAccountingGroup", "accounting"),
    Field("priority", "real", "Priority", "accounting"),
    Field("quota", "real", "EffectiveQuota", "accounting"),
    Field("requested", "real", "Requested", "accounting"),
    Field("in_use", "real", "WeightedResourcesUsed ResourcesUsed", "accounting"),
    Field("updated_at", "time", "LastUpdate", "accounting"),
    # Job factories
    Field("total_procs", "integer", "TotalSubmitProcs", "queue"),
    Field("next_proc_id", "integer", "JobMaterializeNextProcId", "queue"),
    # Daemons
    Field("name", "text", "Name", "slots schedds accounting"),
    Field("address", "text", "MyAddress ScheddIpAddr", "schedds"),
    Field("flocks_to", "text", "EffectiveFlockList", "schedds"),
    Field("machine", "text", "Machine", "slots", "The machine's name."),
    Field("machine_site", "label", "", "slots"),
    Field("gpu_model", "label", "", "slots"),
    Field("state", "text", "State", "slots"),
    Field("is_partitionable", "boolean", "PartitionableSlot", "slots"),
    Field("is_dynamic", "boolean", "DynamicSlot", "slots"),
    Field("is_backfill", "boolean", "BackfillSlot", "slots"),
    Field("is_offline", "boolean", "Offline", "slots"),
    Field("heard_at", "time", "LastHeardFrom", "slots schedds accounting"),
    Field("own_time", "time", "MyCurrentTime", "slots"),
    # For diagnoses
    Field("hold_subcode", "integer", "HoldReasonSubCode LastHoldReasonSubCode", _JOB, "The hold's subcode, often an errno."),
    Field("usage.hold_policy", "written", "PeriodicHold", _JOB),
    Field("usage.last_exit_code", "integer", "ExitCode", "jobs"),
    Field("usage.last_exit_signal", "integer", "ExitSignal", "jobs"),
    Field("usage.cpus_usage", "real", "CpusUsage", "queue"),
    Field("usage.time_request", "named", "MaxRuntime RequestRuntime JOB_EXPECTED_MAX_LIFETIME MaxWallTimeMins MaxRuntimeHours MaxWallTime", _JOB),
    Field("usage.stderr_file", "text", "Err", _JOB),
    # Forgotten jobs
    Field("usage.is_forgotten", "boolean", "IsForgotten", _ANY_JOB),
    Field("usage.was_unmatchable", "boolean", "WasUnmatchable", "queue"),
    Field("job_key", "text", "logged_job", "forgotten"),  # an attribute named like a key might be masked as a secret
    *(Field(name, kind, name, "forgotten") for kind, names in _FORGOTTEN.items() for name in names.split()),
)  # fmt: skip
