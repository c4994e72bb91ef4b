"""Where each field of an event is written, in text and in XML or JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

# The time of an event, in any of the forms that HTCondor has written.
STAMP = r"\d{1,4}[/-]\d\d?(?:[/-]\d{1,4})?[ T]\d\d?:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"


@dataclass(frozen=True)
class Line:
    """A line of a text event. Each named group of `pattern` is a field."""

    numbers: tuple[int, ...]  # the events that have it
    pattern: str
    starts: str = ""  # only lines that start or end with this text are tried against the pattern, for speed
    ends: str = ""


@dataclass(frozen=True)
class Key:
    """A field of an XML or JSON event."""

    field: str
    numbers: tuple[int, ...]  # the events that have it; all if empty
    keys: tuple[str, ...]  # in lower case, in order of preference


ENDINGS = (4, 5, 15)  # events that carry usage
FREE_TEXT = (7, 9, 12, 13, 18, 21, 22, 24, 37, 38)  # the first body line is the message
HEADLINE_TEXT = (2, 8, 33, 40)  # the headline is the message

LINES = (
    Line((0, 35), r"host: *(?P<address>.*)", starts="Job submitted"),
    Line((35,), r"host: *(?P<address>.*)", starts="Cluster submitted"),
    Line((1, 14), r"executing on host: *(?P<address>.*)"),
    Line((1, 14), r": *(?P<slot>.*)", starts="SlotName:"),
    Line((1,), r'\bDeviceName *= *"(?P<gpu_model>[^"]+)"', starts="GPUs_"),
    Line((0, 16, 34, 35), r": *(?P<node>.*)", starts="DAG Node:"),
    Line((0, 35), r'DAGNodeName *= *"(?P<node>[^"]*)"', starts="["),
    Line((17, 19, 20), r": *(?P<rm_contact>.*)", starts="RM-Contact:"),
    Line((17,), r": *(?P<jm_contact>.*)", starts="JM-Contact:"),
    Line((17,), r": *(?P<can_restart_jm>\d+)", starts="Can-Restart-JM:"),
    Line((25, 26, 27), r": *(?P<grid_resource>.*)", starts="GridResource:"),
    Line((27,), r": *(?P<grid_job_id>.*)", starts="GridJobId:"),
    Line((*ENDINGS, 16), r"return value (?P<exit_code>-?\d+)", starts="(1) Normal"),
    Line((*ENDINGS, 16), r"signal (?P<exit_signal>\d+)", starts="(0) Abnormal"),
    Line(ENDINGS, r"in: *(?P<core_file>.*)", starts="(1) Corefile"),
    Line(ENDINGS, r"^(?P<run_cpu_seconds>Usr[^-]*)", ends="Run Remote Usage"),
    Line(ENDINGS, r"^(?P<total_cpu_seconds>Usr[^-]*)", ends="Total Remote Usage"),
    Line((*ENDINGS, 7), r"^(?P<run_sent_bytes>[^ ]+)", ends="Run Bytes Sent By Job"),
    Line((*ENDINGS, 7), r"^(?P<run_received_bytes>[^ ]+)", ends="Run Bytes Received By Job"),
    Line(ENDINGS, r"^(?P<total_sent_bytes>[^ ]+)", ends="Total Bytes Sent By Job"),
    Line(ENDINGS, r"^(?P<total_received_bytes>[^ ]+)", ends="Total Bytes Received By Job"),
    Line((4,), r" Code (?P<vacate_code>-?\d+) Subcode", starts="Job was evicted. Code"),
    Line((4,), r": *(?P<message>.*)", starts="Reason:"),
    Line((6,), r"^[^:]*: *(?P<image_size_kb>\d+)", starts="Image size"),
    Line((6,), r"^(?P<memory_usage_mb>\d+)", ends="MemoryUsage of job (MB)"),
    Line((12, 21), r"^Code (?P<hold_code>-?\d+) Subcode (?P<hold_subcode>-?\d+)", starts="Code "),
    # Times in UTC. They settle the year of local stamps that have none, and the hour that repeats when clocks go back.
    Line((4, 5, 9), r" at (?P<utc_hint>\d{4}-[\d-]+T[\d:]+)Z", starts="Job terminated"),
    Line((8,), r"ctime=(?P<utc_hint>\d+)", starts="Global JobLog:"),
    Line((28,), r'"(?P<utc_hint>\d{4}-[\d-]+)T', starts="EventTime"),
)

KEYS = (
    Key("cluster_id", (), ("cluster",)),
    Key("proc_id", (), ("proc",)),
    Key("subproc_id", (), ("subproc",)),
    Key("stamp", (), ("eventtime",)),
    Key("address", (0, 35), ("submithost",)),
    Key("address", (1, 14), ("executehost",)),
    Key("slot", (1, 14), ("slotname",)),
    Key("node", (0, 16, 34, 35), ("dagnodename",)),
    Key("rm_contact", (17, 19, 20), ("rmcontact",)),
    Key("jm_contact", (17,), ("jmcontact",)),
    Key("can_restart_jm", (17,), ("restartablejm",)),
    Key("grid_resource", (25, 26, 27), ("gridresource",)),
    Key("grid_job_id", (27,), ("gridjobid",)),
    Key("exit_code", (*ENDINGS, 16), ("returnvalue",)),
    Key("exit_signal", (*ENDINGS, 16), ("terminatedbysignal", "signalnumber")),
    Key("core_file", ENDINGS, ("corefile",)),
    Key("run_cpu_seconds", ENDINGS, ("runremoteusage",)),
    Key("total_cpu_seconds", ENDINGS, ("totalremoteusage",)),
    Key("run_sent_bytes", (*ENDINGS, 7), ("sentbytes",)),
    Key("run_received_bytes", (*ENDINGS, 7), ("receivedbytes",)),
    Key("total_sent_bytes", ENDINGS, ("totalsentbytes",)),
    Key("total_received_bytes", ENDINGS, ("totalreceivedbytes",)),
    Key("image_size_kb", (6,), ("size",)),
    Key("memory_usage_mb", (6,), ("memoryusage",)),
    Key("vacate_code", (4,), ("reasoncode",)),
    Key("hold_code", (12, 21), ("holdreasoncode",)),
    Key("hold_subcode", (12, 21), ("holdreasonsubcode",)),
    Key("message", (4, 8, *FREE_TEXT), ("holdreason", "reason", "message", "errormsg", "disconnectreason", "info")),
)

# The headlines of event 040, by its Type.
TRANSFER_STAGES = {
    "1": "Entered queue to transfer input files",
    "2": "Started transferring input files",
    "3": "Finished transferring input files",
    "4": "Entered queue to transfer output files",
    "5": "Started transferring output files",
    "6": "Finished transferring output files",
}

TYPES = {
    **dict.fromkeys(("cluster_id", "proc_id", "subproc_id"), pa.int64()),
    "event_number": pa.int16(),
    **dict.fromkeys(("stamp", "utc_hint", "address", "slot", "node", "message", "core_file"), pa.string()),
    **dict.fromkeys(("rm_contact", "jm_contact", "grid_resource", "grid_job_id"), pa.string()),
    "can_restart_jm": pa.int16(),
    **dict.fromkeys(("exit_code", "exit_signal", "hold_code", "hold_subcode"), pa.int64()),
    **dict.fromkeys(("run_cpu_seconds", "total_cpu_seconds", "image_size_kb", "memory_usage_mb"), pa.int64()),
    **dict.fromkeys(("run_sent_bytes", "run_received_bytes"), pa.int64()),
    **dict.fromkeys(("total_sent_bytes", "total_received_bytes"), pa.int64()),
    "vacate_code": pa.int64(),
    "site": pa.string(),
    "gpu_model": pa.string(),
}

# Event 001 can quote the slot's ad, and event 028 the job's. For each: the attributes that name the site, best first.
Sites = Mapping[int, Sequence[str]]
