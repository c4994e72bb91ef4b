"""What matching adds to a night: 100,000 idle jobs in 200 shapes against 10,000 slots.

    python -m tests.benchmarks.matching

The ads are copies of recorded ones. Every slot has its own amounts of free memory and disk, as in a real pool.
"""

import random
import tempfile
import time
from pathlib import Path

from condorlake.warehouse import matches
from tests.helpers import FIXTURES, Raw, ad, ingest, rows

RECORDED = FIXTURES / "faults" / "morning"
JOBS, SHAPES, MACHINES, CHILDREN = 100_000, 200, 1_000, 9


def _changed(text, **values):
    return "".join(line + "\n" for line in text.splitlines() if line.partition(" = ")[0] not in values) + ad(**values)


def _slots(pick):
    parent, child = (RECORDED / "impossible-requirements" / "slots.long").read_text().strip().split("\n\n")
    for number in range(MACHINES):
        common = {"Machine": f"n{number}", "OpSysAndVer": f"Linux{number % 5}", "Rack": number % 40}
        for part, text in enumerate([parent, *[child] * CHILDREN]):
            sizes = {"Cpus": pick.randrange(5), "Memory": pick.randrange(16000), "Disk": pick.randrange(10**7)}
            yield _changed(text, Name=f"slot1_{part}@n{number}", **common, **sizes) + "\n"


def _jobs(pick):
    recorded = (RECORDED / "wrong-owner-blamed" / "queue.long").read_text().split("\n\n")[0]
    usual = next(line for line in recorded.splitlines() if line.startswith("Requirements")).partition(" = ")[2]
    for shape in range(SHAPES):
        own = f'(OpSysAndVer == "Linux{shape % 6}" || Rack == {shape}) && (Machine != "n{shape}")'
        sizes = {"RequestMemory": pick.randrange(20000), "RequestDisk": pick.randrange(10**7)}
        unique = dict.fromkeys(["ProcId", "GlobalJobId"])
        text = _changed(recorded, ClusterId=shape + 1, Requirements=Raw(f"{own} && {usual}"), **sizes, **unique)
        for proc in range(JOBS // SHAPES):
            yield text + ad(ProcId=proc, GlobalJobId=f"ap1#{shape + 1}.{proc}#1") + "\n"


def main():
    update = matches.update

    def timed(*arguments):
        wall, cpu = time.perf_counter(), time.process_time()
        update(*arguments)
        print(f"matching: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU", flush=True)

    matches.update, pick = timed, random.Random(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, ads in (("slots", _slots(pick)), ("queue", _jobs(pick))):
            with (folder / file).open("w") as opened:
                opened.writelines(ads)
        ingest(folder / "data", folder / "slots", folder / "queue")
        print(rows(folder / "data", "select waits_for, count(*) from idle_reasons group by 1 order by 1"))


if __name__ == "__main__":
    main()
