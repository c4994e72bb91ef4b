"""Generated input, in the shape of the sample's real records and as varied as a large pool's."""

import random
import time
from pathlib import Path

SAMPLE = Path(__file__).parents[2] / "data" / "sample"
SCHEDD = "ap1.example.org"
ADDRESS = f"<192.0.2.1:9618?addrs=192.0.2.1-9618&alias={SCHEDD}&noUDP&sock=schedd_1514_0e79>"
FIRST_SECOND = 1_780_000_000
MEMORY_FORMULAS = (
    "ifthenelse(MemoryUsage =!= undefined,MemoryUsage,(ImageSize + 1023) / 1024)",
    "ifThenElse(NumJobStarts > 1,4096,2048)",
    "RequestCpus * 2000",
)


def templates():
    """The sample's jobs that ran in a slot."""
    text = "".join(path.read_text() for path in sorted(SAMPLE.glob("history/*/history*")))
    ads, ad = [], {}
    for line in text.splitlines():
        if line.startswith("***"):
            ads += [ad] if "MemoryProvisioned" in ad and ad["JobStatus"] == "4" else []
            ad = {}
        else:
            name, _, value = line.partition(" = ")
            ad[name] = value
    return ads


def jobs(count, first=0, per_second=12, first_cluster=1000):
    """Jobs in the order in which they leave the queue, with clusters interleaved."""
    rng = random.Random(first)
    shapes, clusters, next_cluster = templates(), [], first_cluster + first
    for number in range(first, first + count):
        now = FIRST_SECOND + int(number // per_second)
        while len(clusters) < 40:
            owner = f"user{int(rng.paretovariate(0.7)) % 300:03d}"
            next_cluster += 1
            clusters.append(
                {
                    "schedd": SCHEDD, "cluster": next_cluster, "next": 0,
                    "size": rng.choice((1, 1, 1, 2, 5, 10, 50, 200, 500)),
                    "owner": owner, "shape": rng.choice(shapes), "queued": now - rng.randrange(30_000, 90_000),
                    "folder": f"/home/{owner}/runs/{rng.getrandbits(32):08x}", "cpus": rng.choice((1, 1, 1, 2, 4, 8)),
                    "memory": rng.choice((1024, 2000, 2048, 4096, 8000, 16384, *MEMORY_FORMULAS)),
                    "seconds": rng.randrange(60, 14_000), "failing": rng.choice((0.0, 0.01, 0.05, 0.4)),
                }
            )  # fmt: skip
        cluster = rng.choice(clusters)
        seconds, machine = max(int(cluster["seconds"] * rng.uniform(0.3, 2)), 5), rng.randrange(4000)
        yield cluster | {
            "proc": cluster["next"], "ended": now, "started": now - seconds, "wall": seconds,
            "site": f"T2_XX_Site{machine % 60}", "host": f"node{machine}.site{machine % 60}.example.org",
            "ip": f"10.{machine % 60}.{machine // 250}.{machine % 250}", "slot": f"slot1_{rng.randrange(1, 64)}",
            "cpu": int(seconds * cluster["cpus"] * rng.uniform(0.1, 1)), "system": rng.randrange(seconds // 20 + 1),
            "rss": rng.randrange(20_000, 4_000_000), "disk": rng.randrange(100, 9_000_000),
            "sent": rng.randrange(10**9), "received": rng.randrange(10**8), "seed": rng.getrandbits(31),
            "exit": rng.choice((1, 2, 84, 137)) if rng.random() < cluster["failing"] else 0,
        }  # fmt: skip
        cluster["next"] += 1
        if cluster["next"] == cluster["size"]:
            clusters.remove(cluster)


def ad(job, **more):
    started, ended, wall, folder, owner = (job[name] for name in ("started", "ended", "wall", "folder", "owner"))
    at_start = "JobStartDate JobCurrentStartDate LastMatchTime TransferInStarted JobCurrentStartTransferInputDate"
    at_end = "CompletionDate EnteredCurrentStatus JobFinishedHookDone LastJobLeaseRenewal TransferOutFinished"
    spans = "RemoteWallClockTime LastRemoteWallClockTime CommittedSlotTime CumulativeSlotTime"
    values = job["shape"] | dict.fromkeys(at_start.split(), started) | dict.fromkeys(at_end.split(), ended)
    values |= dict.fromkeys(spans.split(), float(wall)) | {
        "ClusterId": job["cluster"], "ProcId": job["proc"], "QDate": job["queued"], "TotalSubmitProcs": job["size"],
        "GlobalJobId": f'"{job["schedd"]}#{job["cluster"]}.{job["proc"]}#{job["queued"]}"',
        "Owner": f'"{owner}"', "User": f'"{owner}@example.org"', "AccountingGroup": f'"group_{owner[-1]}.{owner}"',
        "Iwd": f'"{folder}"', "Cmd": f'"{folder}/run.sh"', "UserLog": f'"{folder}/run.log"',
        "Out": f'"{job["proc"]}.out"', "Err": f'"{job["proc"]}.err"', "Args": f'"--seed {job["seed"]}"',
        "JobBatchName": f'"{Path(folder).name}"', "Environment": f'"SEED={job["seed"]}"',
        "JobCurrentStartExecutingDate": started + 2, "TransferInFinished": started + 1,
        "JobCurrentFinishTransferInputDate": started + 1, "JobCurrentStartTransferOutputDate": ended - 1,
        "TransferOutStarted": ended - 1, "ActivationDuration": wall - 1, "ActivationExecutionDuration": wall - 3,
        "CommittedTime": wall, "StatsLifetimeStarter": wall - 2, "RemoteUserCpu": float(job["cpu"]),
        "CumulativeRemoteUserCpu": float(job["cpu"]), "RemoteSysCpu": float(job["system"]),
        "CumulativeRemoteSysCpu": float(job["system"]), "CpusUsage": job["cpu"] / wall,
        "RequestCpus": job["cpus"], "CpusProvisioned": job["cpus"], "RequestMemory": job["memory"],
        "MemoryProvisioned": allocated_memory(job), "ResidentSetSize_RAW": job["rss"],
        "ResidentSetSize": -(-job["rss"] // 25_000) * 25_000, "ImageSize_RAW": job["rss"] + job["seed"] % 9000,
        "ImageSize": -(-job["rss"] // 250_000) * 250_000, "DiskUsage_RAW": job["disk"],
        "DiskUsage": -(-job["disk"] // 2500) * 2500, "BytesSent": float(job["sent"]),
        "BytesRecvd": float(job["received"]), "ExitBySignal": "false", "ExitCode": job["exit"],
        "LastRemoteHost": f'"{job["slot"]}@{job["host"]}"', "MachineAttrGLIDEIN_CMSSite0": f'"{job["site"]}"',
        "LastPublicClaimId": f'"<{job["ip"]}:9618>#{FIRST_SECOND - job["seed"] % 10**6}#{job["seed"] % 9999}#..."',
        "StartdPrincipal": f'"execute-side@matchsession/{job["ip"]}"',
        "ToE": f'[ How = "OF_ITS_OWN_ACCORD"; Who = "itself"; When = {ended - 1}; ExitCode = {job["exit"]} ]',
    }  # fmt: skip
    values |= more
    return "".join(f"{name} = {values[name]}\n" for name in sorted(values) if values[name] is not None)


def banner(job, offset=0):
    ids = f'ClusterId = {job["cluster"]} ProcId = {job["proc"]} Owner = "{job["owner"]}"'
    return f"*** Offset = {offset} {ids} CompletionDate = {job['ended']}\n"


def allocated_memory(job):
    return job["memory"] if isinstance(job["memory"], int) else 4096


def write_history(path, count, first=0):
    with path.open("a") as file:
        offset = 0
        for job in jobs(count, first):
            offset += file.write(ad(job) + banner(job, offset))


def events(job):
    def head(number, second):
        stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(second))
        return f"{number:03d} ({job['cluster']:03d}.{job['proc']:03d}.000) {stamp} "

    def cpu(seconds):
        return f"{seconds // 86400} {time.strftime('%H:%M:%S', time.gmtime(seconds))}"

    note = f"\n    DAG Node: {job['node']}" if "node" in job else ""
    used, memory = job["rss"] // 1024, allocated_memory(job)
    remote, local = f"Usr {cpu(job['cpu'])}, Sys {cpu(job['system'])}", f"Usr {cpu(0)}, Sys {cpu(0)}"
    return f"""{head(0, job["queued"])}Job submitted from host: {ADDRESS.replace(SCHEDD, job["schedd"])}{note}
...
{head(1, job["started"])}Job executing on host: <{job["ip"]}:9618?addrs={job["ip"]}-9618&alias={job["host"]}&noUDP>
\tSlotName: {job["slot"]}@{job["host"]}
\tCondorScratchDir = "/var/lib/condor/execute/dir_{job["seed"] % 4_000_000}"
\tCpus = {job["cpus"]}
\tDisk = 10485760
\tMemory = {memory}
...
{head(6, job["started"] + 4)}Image size of job updated: {job["rss"] + job["seed"] % 9000}
\t{used}  -  MemoryUsage of job (MB)
\t{job["rss"]}  -  ResidentSetSize of job (KB)
...
{head(5, job["ended"])}Job terminated.
\t(1) Normal termination (return value {job["exit"]})
\t\t{remote}  -  Run Remote Usage
\t\t{local}  -  Run Local Usage
\t\t{remote}  -  Total Remote Usage
\t\t{local}  -  Total Local Usage
\t{job["sent"]}  -  Run Bytes Sent By Job
\t{job["received"]}  -  Run Bytes Received By Job
\t{job["sent"]}  -  Total Bytes Sent By Job
\t{job["received"]}  -  Total Bytes Received By Job
\tPartitionable Resources :    Usage  Request Allocated
\t   Cpus                 : {job["cpu"] / job["wall"]:8.2f} {job["cpus"]:8} {job["cpus"]:9}
\t   Disk (KB)            : {job["disk"]:8} 10000000  10485760
\t   Memory (MB)          : {used:8} {memory:8} {memory:9}
\t   TimeExecute (s)      : {job["wall"] - 3:8}
\t   TimeSlotBusy (s)     : {job["wall"]:8}

\tJob terminated of its own accord at {time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(job["ended"]))} with exit-code {job["exit"]}.
...
"""


def write_log(path, count, first=0):
    with path.open("a") as file:
        file.writelines(map(events, jobs(count, first)))


def write_small_logs(folder, count, files):
    """The same events as write_log, in `files` logs."""
    texts = list(map(events, jobs(count)))
    each = count // files
    for number in range(files):
        path = folder / f"{number % 100:02d}" / f"{number}.log"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(texts[number * each : (number + 1) * each]))


def write_dag(folder, nodes):
    """Half the nodes fan in to one, which fans out to the rest. One node in a hundred fails.

    Gives the number of failures, and the number of nodes that each blocks.
    """
    folder.mkdir(parents=True)
    first, second = [f"map{n}" for n in range(nodes // 2)], [f"use{n}" for n in range(nodes // 2 - 1)]
    (folder / "job.sub").write_text("output = $(JOB).out\nerror = $(JOB).err\nqueue\n")
    lines = [f"JOB {name} job.sub" for name in (*first, "join", *second)]
    lines += [f"PARENT {name} CHILD join" for name in first] + [f"PARENT join CHILD {' '.join(second)}"]
    (folder / "big.dag").write_text("\n".join(lines) + "\n")
    with (folder / "big.dag.dagman.out").open("w") as out:

        def log(second, text):
            out.write(f"{time.strftime('%m/%d/%y %H:%M:%S', time.gmtime(FIRST_SECOND + second))} {text}\n")

        log(0, "** condor_scheduniv_exec.1.0 (CONDOR_DAGMAN) STARTING UP")
        log(0, f"Dag contains {nodes} total jobs")
        for at, name in enumerate(first):
            job, has_failed = f"({at + 2}.0.0)", at % 50 == 0
            log(at, f"Submitting HTCondor Node {name} job(s)...")
            log(at, f"\tassigned HTCondor ID {job}")
            for event in ("SUBMIT", "EXECUTE", "JOB_TERMINATED"):
                log(at, f"Event: ULOG_{event} for HTCondor Node {name} {job}")
                log(at, "Number of idle job procs: 12")
            log(at, f"Node {name} job proc {job} {'failed with status 3' if has_failed else 'completed successfully'}.")
            if has_failed:
                (folder / f"{name}.err").write_text(f"error: cannot open /store/part{at}.root\n")
        log(len(first), "**** condor_scheduniv_exec.1.0 (condor_DAGMAN) pid 9 EXITING WITH STATUS 1")
    return nodes // 100, nodes // 2
