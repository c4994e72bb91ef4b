"""Three days of a made-up pool whose jobs are placed on machines with room, sampled each hour.

It has six machines of 16 cores and 64 GiB, and two more that also have 4 GPUs.
"""

import random
from collections import Counter

from tests.helpers import T0, finished, queued, slot

HOUR, STEP, HOURS = 3600, 300, 72
MACHINES = {f"node{number}": (16, 4 * (number < 2), 64) for number in range(8)}
# Streams of jobs: their group, their cores, GPUs and GiB, and how many come in an hour. Each runs for about two hours.
_LIGHT = [("physics", (1, 0, 2), 8), ("astro", (1, 1, 4), 0.4)]
WORK = {
    "nothing": _LIGHT,
    "gpus": [*_LIGHT, ("bio", (2, 1, 8), 5)],
    "cpus": [*_LIGHT, ("bio", (4, 0, 4), 18)],
    "memory": [*_LIGHT, ("bio", (1, 0, 8), 36)],
    # One of these fits on a machine, so a third of the memory is always free.
    "large memory": [*_LIGHT, ("bio", (1, 0, 36), 5)],
}


def files(short_of, seed=1, sample_hours=1):
    """The files, and the seconds that each (group, resource) waited, times the amount."""
    pick, free = random.Random(seed), {name: list(sizes) for name, sizes in MACHINES.items()}
    idle, running, found, history, waited, cluster = [], [], {}, "", Counter(), 0
    for now in range(T0, T0 + HOURS * HOUR + 1, STEP):
        for job in [job for job in running if job["end"] <= now]:
            running.remove(job)
            free[job["host"]] = [left + size for left, size in zip(free[job["host"]], job["sizes"], strict=True)]
            history += finished(**job["ad"], CompletionDate=job["end"], RemoteWallClockTime=job["end"] - job["start"])
        for job in idle.copy():
            waited.update({(job["ad"]["AcctGroup"], at): size * STEP for at, size in enumerate(job["sizes"])})
            # As pools are set up, jobs without a GPU go to the machines without one first.
            rooms = [name for name in reversed(free) if all(map(int.__ge__, free[name], job["sizes"]))]
            if rooms and (job["sizes"][1] or not MACHINES[rooms[0]][1] or short_of != "gpus"):
                job |= {"host": rooms[0], "start": now, "end": now + pick.randint(12, 36) * STEP}
                job["ad"] |= {"JobStartDate": now, "JobCurrentStartDate": now, "NumJobStarts": 1}
                free[rooms[0]] = [left - size for left, size in zip(free[rooms[0]], job["sizes"], strict=True)]
                idle.remove(job)
                running.append(job)
        for group, (cores, gpus, gib), rate in WORK[short_of]:
            for _ in range(int(rate * STEP / HOUR + pick.random())):
                cluster += 1
                ad = {"cluster": cluster, "QDate": now, "Owner": f"{group}1", "AcctGroup": group, "JobUniverse": 5}
                ad |= {"RequestCpus": cores, "RequestGPUs": gpus, "RequestMemory": gib * 1024}
                idle.append({"ad": ad, "sizes": (cores, gpus, gib)})
        if (now - T0) % (sample_hours * HOUR) == HOUR // 2:
            found[f"machines.{now}"] = "".join(machine(name, free[name], now) for name in MACHINES)
    found["queue"] = "".join(
        queued(**job["ad"], ServerTime=now, JobStatus=1 + ("host" in job), EnteredCurrentStatus=job.get("start"))
        for job in idle + running
    )
    return found | {"history": history}, waited


def machine(name, free, now):
    cores, gpus, gib = MACHINES[name]
    return slot(
        f"slot1@{name}", now - T0, PartitionableSlot=True, State="Unclaimed", Cpus=free[0], TotalSlotCpus=cores,
        GPUs=free[1], TotalSlotGPUs=gpus, Memory=free[2] * 1024, TotalSlotMemory=gib * 1024,
        GPUs_DeviceName="NVIDIA L40S" if gpus else None,
    )  # fmt: skip
