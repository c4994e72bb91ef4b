"""Ten nights of a made-up pool whose users each have a story. NIGHTS says who must get which mail when."""

from pathlib import Path

from tests.helpers import T0, Raw, dagman_out, finished, node_job, queued, slot, submit, write

DAY = 86400
MEMORY = "Error from slot1@n1: Job has gone over cgroup memory limit of 2048 megabytes. Peak usage: {} megabytes."
SERVER = (
    "Transfer input files failure at execution point slot1@n1 using protocol https. Details: The requested URL returned"
    " error: 403 ( URL file = https://data.example.org/in.tar )"
)

# By night, the subject of each mail that is due.
NIGHTS = {
    0: {"ann": "12 held jobs", "bob": "4 failed jobs", "cy": "3 unmatchable jobs", "dee": "1 oversized request"},
    2: {"eve": "1 failed DAG node"},
    3: {"bob": "2 held jobs"},
    4: {"fay": "20 failed jobs"},
    5: {"gus": "1 oversized request"},
    7: {"bob": "28 failed jobs", "cy": "3 unmatchable jobs"},
}


def _ended(night, owner, cluster, proc, program, hours, host=None, **more):
    start = T0 + night * DAY - 6 * 3600 + 10 * proc
    seconds = int(hours * 3600)
    ad = {"QDate": start - 100, "JobStartDate": start, "JobCurrentStartDate": start, "CompletionDate": start + seconds}
    ad |= {"RemoteWallClockTime": seconds, "NumJobStarts": 1, "JobUniverse": 5, "RequestCpus": 1, "RequestMemory": 2048}
    ad |= {"MemoryUsage": 1700, "RemoteUserCpu": 0.9 * seconds, "LastRemoteHost": f"slot1@{host or f'n{proc % 5}'}"}
    return finished(cluster, proc, Owner=owner, Cmd=f"/home/{owner}/{program}", **ad | more)


def _history(night):
    """Bob's program fails every night. Dee lowers her request on night 2. Fay meets a black hole. Root is exempt."""
    first = 100 * (night + 1)
    for proc, code in enumerate([1, 1, 1, 127, 0]):
        yield _ended(night, "bob", first, proc, "fit.py", 2, ExitCode=code)
    for proc in range(60):
        yield _ended(night, "dee", first + 1, proc, "sim", 3, RequestMemory=16384 if night < 2 else 2816)
    yield _ended(night, "root", first + 2, 0, "probe", 1, ExitCode=1)
    for proc in range(40 * (night == 4)):
        bad = {"host": "bad.example.org", "ExitCode": 127, "hours": 0.001}
        yield _ended(night, "fay", first + 3, proc, "blast", **bad if proc < 20 else {"hours": 1})
    for proc in range(10 * (night == 5)):
        yield _ended(night, "gus", first + 4, proc, "serial", 4, RequestCpus=8)
    if night == 2:
        node = {"DAGNodeName": "train", "DAGManNodesLog": str(Path("pool/eve/x.dag.nodes.log").resolve())}
        yield _ended(night, "eve", first + 5, 0, "train.py", 5, ExitCode=1, **node)


def _queue(night):
    """Ann mends her jobs on night 1, and Bob his on night 5. Cy never does."""
    now = {"ServerTime": T0 + night * DAY, "JobUniverse": 5, "RequestCpus": 1, "RequestMemory": 2048, "QDate": T0 - DAY}
    ran = {"JobCurrentStartDate": T0 - 9 * 3600, "EnteredCurrentStatus": T0 - 7 * 3600, "NumJobStarts": 1}
    for proc in range(12 * (night == 0)):
        hold = {"JobStatus": 5, "HoldReasonCode": 34, "HoldReason": MEMORY.format(2100 + proc), "LastJobStatus": 2}
        yield queued(21, proc, Owner="ann", JobBatchName="assembly", RemoteWallClockTime=7200, **now | ran | hold)
    for proc in range(2 * (3 <= night < 5)):
        hold = {"JobStatus": 5, "HoldReasonCode": 13, "HoldReason": SERVER, "EnteredCurrentStatus": T0 + 3 * DAY - 3600}
        yield queued(22, proc, Owner="bob", Cmd="/home/bob/fetch.sh", **now | hold)
    for proc in range(3):
        large = {"RequestMemory": 900_000, "Requirements": Raw("TARGET.Memory >= RequestMemory")}
        yield queued(23, proc, Owner="cy", Cmd="/home/cy/huge", EnteredCurrentStatus=T0 - DAY, **now | large)
    yield queued(24, Owner="dee", JobStatus=5, HoldReasonCode=1, HoldReason="via condor_hold (by user dee)", **now)


def write_night(night):
    """Into ./pool, beside the files of earlier nights."""
    machine = {"Memory": 64000, "Cpus": 16, "State": "Unclaimed", "Requirements": True, "PartitionableSlot": True}
    files = {f"{night}/history": "".join(_history(night)), f"{night}/queue": "".join(_queue(night))}
    files[f"{night}/slots"] = slot("slot1@n1", night * DAY, **machine)
    if night == 2:
        began = 2 * DAY - 6 * 3600 - 100
        files |= {
            "eve/x.dag": "JOB train t.sub\nJOB plot t.sub\nPARENT train CHILD plot",
            "eve/t.sub": "error = $(JOB).err\nqueue",
            "eve/train.err": "Traceback (most recent call last):\n  File \"train.py\"\nKeyError: 'labels'\n",
            "eve/x.dag.nodes.log": submit(305, began, "train"),
            "eve/x.dag.dagman.out": dagman_out(*node_job("train", 305, 1), start=began),
        }
    return write(Path("pool").resolve(), files)
