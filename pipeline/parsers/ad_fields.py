"""Which attribute fills which column."""

import re
from collections.abc import Callable

# Column: its type, then attributes in order of preference.
FIELDS: dict[str, tuple[str, ...]] = {
    "global_job_id": ("text", "GlobalJobId"),
    "cluster_id": ("integer", "ClusterId"),
    "proc_id": ("integer", "ProcId"),
    "owner": ("text", "Owner"),
    "accounting_group": ("text", "AccountingGroup", "AcctGroup"),
    "status_code": ("integer", "JobStatus"),
    "universe": ("text", "JobUniverse"),
    "executable": ("text", "Cmd"),
    "batch_name": ("text", "JobBatchName"),
    "node": ("text", "DAGNodeName"),
    "dagman_cluster_id": ("integer", "DAGManJobId"),
    "nodes_log": ("text", "DAGManNodesLog"),
    "submitted_at": ("time", "QDate"),
    "started_at": ("time", "JobStartDate"),
    "last_started_at": ("time", "JobCurrentStartDate", "JobStartDate"),
    "status_changed_at": ("time", "EnteredCurrentStatus"),
    "ended_at": ("time", "CompletionDate", "EnteredCurrentStatus"),
    "slot": ("text", "RemoteHost", "LastRemoteHost"),
    "starts": ("integer", "NumJobStarts"),
    "holds": ("integer", "NumHolds"),
    "is_signalled": ("boolean", "ExitBySignal"),
    "exit_code": ("integer", "ExitCode"),
    "exit_signal": ("integer", "ExitSignal"),
    "last_status_code": ("integer", "LastJobStatus"),
    "hold_code": ("integer", "HoldReasonCode", "LastHoldReasonCode"),
    "hold_reason": ("text", "HoldReason", "LastHoldReason"),
    "remove_reason": ("text", "RemoveReason"),
    "wall_seconds": ("real", "RemoteWallClockTime"),
    "last_wall_seconds": ("real", "LastRemoteWallClockTime"),
    "committed_seconds": ("real", "CommittedTime"),
    "user_cpu_seconds": ("real", "RemoteUserCpu"),
    "system_cpu_seconds": ("real", "RemoteSysCpu"),
    "request_cpus": ("real", "RequestCpus"),
    "allocated_cpus": ("real", "CpusProvisioned"),
    "cpus_usage": ("real", "CpusUsage"),
    "request_memory_mb": ("integer", "RequestMemory"),
    "allocated_memory_mb": ("integer", "MemoryProvisioned"),
    "memory_usage_mb": ("integer", "MemoryUsage"),
    "request_disk_kb": ("integer", "RequestDisk"),
    "allocated_disk_kb": ("integer", "DiskProvisioned"),
    "disk_usage_kb": ("integer", "DiskUsage"),
    "request_gpus": ("real", "RequestGPUs"),
    "allocated_gpus": ("real", "GPUsProvisioned"),
    "gpus_usage": ("real", "GPUsAverageUsage", "GPUsUsage"),
    "submitter_job_id": ("text", "SubmitterGlobalJobId"),
    "routed_from": ("text", "RoutedFromJobId"),
    # attempts
    "attempt": ("integer", "NumShadowStarts"),
    "written_at": ("time", "EpochWriteDate", "CompletionDate"),
    "exit_report": ("written", "ToE"),
    # the queue
    "server_time": ("time", "ServerTime"),
    "max_walltime_minutes": ("real", "MaxWallTimeMins"),
    "cms_task": ("text", "WMAgent_SubTaskName"),
    "total_procs": ("integer", "TotalSubmitProcs"),
    "next_proc_id": ("integer", "JobMaterializeNextProcId"),
    # daemons
    "name": ("text", "Name"),
    "machine": ("text", "Machine"),
    "address": ("text", "MyAddress", "ScheddIpAddr"),
    "state": ("text", "State"),
    "is_partitionable": ("boolean", "PartitionableSlot"),
    "is_dynamic": ("boolean", "DynamicSlot"),
    "heard_at": ("time", "LastHeardFrom"),
    "own_time": ("time", "MyCurrentTime"),
}

_JOB = "global_job_id cluster_id proc_id owner accounting_group submitted_at site slot"
_WORK = """status_code universe job_type workflow executable batch_name node dagman_cluster_id started_at
    last_started_at starts hold_code hold_reason remove_reason request_cpus request_memory_mb request_disk_kb
    request_gpus memory_usage_mb submitter_job_id routed_from nodes_log"""
_ENDING = "is_signalled exit_code exit_signal user_cpu_seconds system_cpu_seconds"

# The columns that each kind of ad is read into.
COLUMNS = {
    "jobs": f"""{_JOB} {_WORK} {_ENDING} ended_at holds last_status_code wall_seconds last_wall_seconds
        committed_seconds allocated_cpus cpus_usage allocated_memory_mb allocated_disk_kb disk_usage_kb
        allocated_gpus gpus_usage""".split(),
    "runs": f"{_JOB} {_ENDING} attempt last_started_at written_at exit_report memory_usage_mb".split(),
    "queue": f"""{_JOB} {_WORK} server_time status_changed_at desired_sites max_walltime_minutes cms_task
        total_procs next_proc_id""".split(),
    "slots": ["name", "machine", "machine_site", "state", "is_partitionable", "is_dynamic", "heard_at", "own_time"],
    "schedds": ["name", "address"],
}

DERIVED = ("is_epoch", "banner_time", "machine_site")  # further columns that only the load sees

_UNIVERSES = {
    "1": "standard",
    "4": "pvm",
    "5": "vanilla",
    "7": "scheduler",
    "8": "mpi",
    "9": "grid",
    "10": "java",
    "11": "parallel",
    "12": "local",
    "13": "vm",
}


def universe(code: str) -> str:
    return _UNIVERSES.get(code.removesuffix(".0"), code)


def _domain(slot: str) -> str:
    host = slot.rpartition("@")[2]
    return host.partition(".")[2] if re.fullmatch(r"[^.]+\..+\.[A-Za-z]+", host) else host


def _grid_site(resource: str) -> str:
    """As the SQL macro grid_host reads it."""
    found = re.match(r"(?:batch\s.*@|\S+\s+)?(?:\w+://)?(\[[^\]]*\]|[^\s:/]+)", resource.strip())
    return found[1] if found else ""


# How an attribute that any pool has stands in for a site, job type or workflow.
LABELS: dict[str, Callable[[str], str]] = {
    "remotehost": _domain,
    "lastremotehost": _domain,
    "machine": _domain,
    "gridresource": _grid_site,
    "jobuniverse": universe,
    "wmagent_subtaskname": lambda task: task.strip("/").partition("/")[0],
    "cmd": lambda path: re.split(r"[/\\]", path)[-1],
}
