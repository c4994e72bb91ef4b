"""A small pool in which zelda has left her name everywhere."""

from tests.helpers import (
    T0,
    Raw,
    ad,
    dagman_out,
    epoch,
    event,
    execute,
    finished,
    life,
    node_job,
    queued,
    slot,
    submit,
    write,
)

# Besides the name, these must go with her jobs.
HER_WORDS = ("zelda/", "thesis", "KeyError", "Hyrule")
HER_CORE_HOURS = 2 * (1 + 2) + 1 + 1 + 0.5  # job 1's two attempts on two cores, jobs 2 and 3, and job 4 so far


def ran(owner, start, seconds, group="bio", **more):
    return {
        "Owner": owner, "User": f"{owner}@example.org", "AcctGroup": group, "AccountingGroup": f"{group}.{owner}",
        "JobUniverse": 5, "JobStartDate": T0 + start, "JobCurrentStartDate": T0 + start, "NumJobStarts": 1,
        "CompletionDate": T0 + start + seconds, "RemoteWallClockTime": seconds, "LastRemoteHost": "slot1@n1.example.org",
    } | more  # fmt: skip


def share(name, at):
    return ad(MyType="Accounting", Name=name, IsAccountingGroup=False, Priority=500.0, LastUpdate=T0 + at) + "\n"


HERS = {"Cmd": "/home/zelda/thesis.py", "JobBatchName": "thesis", "x509userproxysubject": "/CN=Princess of Hyrule"}
SIZES = {"RequestCpus": Raw("Wanted * 2"), "Wanted": 1, "RequestMemory": Raw('ifThenElse(Owner == "zelda", 4096, 1)')}
RUNNING = ran("zelda", 9000, 0, **HERS) | {"JobStatus": 2, "CompletionDate": None}


def write_pool(folder):
    twice = ran("zelda", 10, 0, **HERS, **SIZES) | {"JobCurrentStartDate": T0 + 3700, "NumJobStarts": 2}
    twice |= {"CompletionDate": T0 + 10900, "RemoteWallClockTime": 10800, "LastRemoteWallClockTime": 7200}
    node = {"DAGNodeName": "thesis", "DAGManNodesLog": str(folder / "zelda/dag/x.dag.nodes.log"), "ExitCode": 1}
    removal = {"JobStatus": 3, "RemoveReason": "via condor_rm (by user zelda)", "TransferInput": "/home/zelda/in"}
    history = [
        finished(1, **twice),
        finished(2, **ran("zelda", 10, 3600, **HERS, ExitCode=1)),
        finished(3, **ran("zelda", 10, 3600, **HERS, **node)),
        finished(5, **ran("bob", 10, 3600, ExitCode=1, Cmd="/home/bob/fit")),
        finished(6, **ran("bob", 10, 1800, **removal)),
        finished(7, **ran("cy", 10, 3600, "chem", Cmd="/home/cy/run")),
    ]
    held = {"JobStatus": 5, "HoldReasonCode": 13, "HoldReason": "no file /home/zelda/thesis.dat", "JobUniverse": 5}
    queue = [queued(4, ServerTime=T0 + 10800, **RUNNING)]
    queue += [queued(8, proc, Owner="zelda", ServerTime=T0 + 10800, **HERS, **held) for proc in range(12)]
    queue.append(queued(10, Owner="bob", ServerTime=T0 + 10800, **held | {"HoldReason": "no file"}))
    evicted = submit(1, 0) + execute(1, 10) + event(4, 1, 3610, "Job was evicted.", "\t(0) CPU times")
    ended = execute(1, 3700) + event(5, 1, 10900, "Job terminated.", "\t(1) Normal termination (return value 0)")
    aborted = submit(6, 0) + execute(6, 10) + event(9, 6, 1810, "Job was aborted.", "\tvia condor_rm (by user zelda)")
    claimed = {"State": "Claimed", "Cpus": 1, "RemoteOwner": "zelda@example.org", "GlobalJobId": f"ap1#4.0#{T0}"}
    files = {
        "history": "".join(history).replace('Owner = "ann" C', 'Owner = "zelda" C', 3),
        "epochs": epoch(2, 1, 10, 3610, Owner="zelda", AccountingGroup="bio.zelda", JobUniverse=5, **HERS),
        "queue": "".join(queue),
        "slots": slot("slot1@n1.example.org", 10800, **claimed),
        "shares": "".join(share(f"{name}@example.org", 10800) for name in ("bio.zelda", "bio.bob", "chem.cy")),
        "zelda/zelda.log": evicted + ended + submit(4, 0) + execute(4, 9000),
        "zelda/two/job.log": life(2, run=3600, code=1),
        "zelda/two/job.sub": "log = job.log\nerror = job.err\nqueue",
        "zelda/two/job.err": "KeyError: 'Hyrule'\n",
        "zelda/half.log": submit(9, 0) + "001 (009.000.000) 2026-03-01 12:",
        "zelda/dag/x.dag": "JOB thesis t.sub",
        "zelda/dag/t.sub": "error = err\nqueue",
        "zelda/dag/err": "KeyError: 'thesis'\n",
        "zelda/dag/x.dag.nodes.log": life(3, run=3600, code=1, node="thesis"),
        "zelda/dag/x.dag.dagman.out": dagman_out(*node_job("thesis", 3, 1)),
        "bob/job.log": aborted,
        "cy/job.log": life(7, run=3600),
    }
    return write(
        folder, {name: text.replace('Owner="ann"', 'Owner="zelda"') for name, text in files.items()}, T0 + 11000
    )
