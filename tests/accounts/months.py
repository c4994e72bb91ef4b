"""Fourteen months of a made-up pool in Chicago, from a seed, with the truth about its hours and what they cost.

Every attempt has an epoch record, and every job a record in the history. Both files grow month by month.
"""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

from tests.helpers import T0, epoch, finished

ZONE = ZoneInfo("America/Chicago")
HOUR, DAY = 3600, 86400
# Groups as people write them, each with its users.
GROUPS = {"bio": ("fay", "gus"), "Bio.Lab": ("hana",), "biochem": ("ivan", "jun"), "physics": ("ana",), None: ("kai",)}
MONTHS = [date(2025 + (month - 1) // 12, (month - 1) % 12 + 1, 1) for month in range(2, 17)]  # and the one after
A100, T4 = "NVIDIA A100", "Tesla T4"
SETTINGS = f"""timezone = "{ZONE.key}"
currency = "USD"
[[source]]
path = "in"
[[rate]]
from = 2025-03-05
core_hour = 0.02
gpu_hour = 0.5
[[rate]]
from = 2025-11-02
core_hour = 0.0235
gpu_hour = 0.55
memory_gib_hour = 0.0011
[[rate]]
from = 2025-06-01
gpu_model = "nvidia a100"
core_hour = 0.02
gpu_hour = 1.9
[[rate]]
from = 2025-10-15
group = "BIO"
core_hour = 0.013
gpu_hour = 0.333
"""


def prices(day, group, model):
    """What SETTINGS mean: the prices of a core-, GPU- and GiB-hour."""
    if group in ("bio", "bio.lab") and day >= date(2025, 10, 15):
        found = "0.013", "0.333", "0"
    elif model == A100 and day >= date(2025, 6, 1):
        found = "0.02", "1.9", "0"
    elif day >= date(2025, 11, 2):
        found = "0.0235", "0.55", "0.0011"
    else:
        found = ("0.02", "0.5", "0") if day >= date(2025, 3, 5) else None
    return found and tuple(map(Fraction, found))


def midnight(day):
    return int(datetime(day.year, day.month, day.day, tzinfo=ZONE).timestamp())


@dataclass
class Job:
    cluster: int
    group: str | None
    user: str
    sizes: tuple[int, int, int]  # cores, GPUs and GiB
    submitted: int
    attempts: list[tuple[int, int, str | None]]  # start, end and model of GPU

    def records(self):
        """The texts for the epoch history and the history."""
        cores, gpus, gib = self.sizes
        common = {
            "Owner": self.user, "AcctGroup": self.group, "AccountingGroup": self.group and f"{self.group}.{self.user}",
            "ProjectName": f"{self.user}-study" if self.cluster % 3 else None, "QDate": self.submitted,
            "RequestCpus": cores, "RequestGPUs": gpus or None, "RequestMemory": gib * 1024, "JobUniverse": 5,
            "JobStartDate": self.attempts[0][0], "MemoryUsage": 500,
        }  # fmt: skip
        epochs, seconds = "", 0
        for number, (start, end, model) in enumerate(self.attempts, 1):
            common |= {"MachineAttrGPUs_DeviceName0": model, "RemoteUserCpu": cores * (end - start) * 0.75}
            ending = {"ExitCode": 0, "ExitBySignal": False} if number == len(self.attempts) else {"LastVacateTime": end}
            epochs += epoch(self.cluster, number, start - T0, end - T0, **common, **ending)
            seconds += end - start
        return epochs, finished(
            self.cluster, **common, JobCurrentStartDate=start, CompletionDate=end, NumJobStarts=number,
            NumShadowStarts=number, RemoteWallClockTime=seconds, LastRemoteWallClockTime=end - start,
        )  # fmt: skip


def jobs(seed, count=3000):
    """In the order of their ends. Some run for days, through midnights and changes of the clocks."""
    pick, found = random.Random(seed), []
    for cluster in range(1, count + 1):
        group = pick.choice(list(GROUPS))
        sizes = pick.choice([(1, 0, 2), (1, 0, 3), (4, 0, 8), (16, 0, 64), (2, 1, 16), (8, 2, 48)])
        now = submitted = pick.randrange(midnight(MONTHS[0]) - 9 * DAY, midnight(MONTHS[-1]) + 9 * DAY)
        attempts = []
        for _ in range(pick.choice([1, 1, 1, 2, 3])):
            start = now + pick.randrange(5, 6 * HOUR)
            now = start + pick.randrange(60, pick.choice([HOUR, 9 * HOUR, 3 * DAY]))
            attempts.append((start, now, pick.choice([A100, T4, None]) if sizes[1] else None))
        found.append(Job(cluster, group, pick.choice(GROUPS[group]), sizes, submitted, attempts))
    return sorted(found, key=lambda job: job.attempts[-1][1])


def truth(all_jobs):
    """Exact sums by (month, group, what), where what is core_hours, gpu_hours, memory_gib_hours or cost."""
    sums = Counter()
    for job in all_jobs:
        group = job.group and job.group.lower()
        for start, end, model in job.attempts:
            day = datetime.fromtimestamp(start, ZONE).date()
            while midnight(day) < end:
                hours = Fraction(min(end, midnight(day + timedelta(1))) - max(start, midnight(day)), HOUR)
                for at, item in enumerate(("core_hours", "gpu_hours", "memory_gib_hours")):
                    sums[day.replace(day=1), group, item] += hours * job.sizes[at]
                    if rate := prices(day, group, model):
                        sums[day.replace(day=1), group, "cost"] += hours * job.sizes[at] * rate[at]
                day += timedelta(1)
    return sums
