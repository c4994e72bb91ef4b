"""One question to a daemon, as a program of its own: the bindings have no time-out and hold the GIL,
so only killing a process ends a call that hangs.

The question is JSON in the first argument. Ads go to stdout in `-long` form; then one line of JSON goes to
stderr, with the rest of the answer or the error.
"""

import json
import signal
import sys
from collections.abc import Iterable
from typing import Any

import classad2
import htcondor2

Answer = dict[str, Any]


def _print(ads: Iterable[Any]) -> None:
    for ad in ads:
        try:
            text = ad.printOld().encode("utf-8", "surrogateescape")
        except UnicodeDecodeError as error:
            text = error.object  # the whole ad, as the bytes that it has
        sys.stdout.buffer.write(text.rstrip(b"\n") + b"\n\n")


def _location(address: str, version: str, kind: str) -> Any:
    return classad2.ClassAd({"MyAddress": address, "CondorVersion": version, "MyType": kind})


def locate(collector: str | None) -> Answer:
    ads = htcondor2.Collector(collector).query(htcondor2.AdType.Schedd)
    _print(ads)
    names = ("Name", "MyAddress", "CondorVersion")
    return {"schedds": [[str(ad.get(name, "")) for name in names] for ad in ads]}


def machines(collector: str | None) -> Answer:
    _print(htcondor2.Collector(collector).query(htcondor2.AdType.Startd))
    return {}


def queue(address: str, version: str, constraint: str = "true") -> Answer:
    schedd = htcondor2.Schedd(_location(address, version, "Scheduler"))
    ads = schedd.query(constraint, opts=htcondor2.QueryOpt.IncludeClusterAd)
    # Of the cluster ads, only a factory's says anything new: how many jobs are still to come.
    _print(ad for ad in ads if "ProcId" in ad or "JobMaterializeNextProcId" in ad)
    return {}


def _scan_cap(location: Any) -> int:
    try:
        return int(htcondor2.RemoteParam(location)["HISTORY_HELPER_MAX_HISTORY"])
    except (htcondor2.HTCondorException, KeyError, ValueError):
        return 10_000  # the default before 24.12


def history(address: str, version: str, last_jobs: list[str]) -> Answer:
    """`since` stops before the record it names and is silent when there is none. So it names the last but
    one that we have: only when the last one comes back is it proved that nothing lies between."""
    location = _location(address, version, "Scheduler")
    since = f"GlobalJobId =?= {classad2.quote(last_jobs[1])}" if len(last_jobs) > 1 else None
    ads = htcondor2.Schedd(location).history(since=since and classad2.ExprTree(since))
    ids = [str(ad.get("GlobalJobId")) for ad in ads]
    is_joined = bool(last_jobs) and last_jobs[0] in ids
    new = ids.index(last_jobs[0]) if is_joined else len(ads)
    _print(reversed(ads[:new]))
    return {
        "last_jobs": list(dict.fromkeys(ids[:new] + last_jobs * (is_joined or not ids)))[:2],
        "is_joined": is_joined,
        "is_capped": not is_joined and len(ads) > 0 and len(ads) == _scan_cap(location),
    }


def past_job(address: str, version: str, constraint: str) -> Answer:
    _print(htcondor2.Schedd(_location(address, version, "Scheduler")).history(constraint, match=1))
    return {}


def matches(collector: str | None, job: str) -> Answer:
    """How many slots the job wants, and how many of those want it."""
    ad = classad2.parseOne(job, classad2.ParserType.Old)
    slots = htcondor2.Collector(collector).query(htcondor2.AdType.Startd)
    wanted = [slot for slot in slots if slot.matches(ad)]
    return {"slots": len(slots), "wanted": len(wanted), "mutual": sum(slot.symmetricMatch(ad) for slot in wanted)}


def master(collector: str | None, name: str) -> Answer:
    """The address of the master with this name, else of one on this machine."""
    quoted = classad2.quote(name)
    ads = htcondor2.Collector(collector).query(htcondor2.AdType.Master, f"Name == {quoted} || Machine == {quoted}")
    return {"address": str(max(ads, key=lambda ad: ad["Name"] == name)["MyAddress"]) if ads else None}


def parameters() -> Answer:
    """HTCondor's configuration on this machine, by upper-case name."""
    values = {name.upper(): htcondor2.param.get(name) for name in htcondor2.param}
    return {"parameters": {name: str(value) for name, value in values.items() if value is not None}}


if __name__ == "__main__":
    arguments = json.loads(sys.argv[1])
    signal.alarm(int(arguments.pop("deadline_seconds")) + 5)  # for when whoever asked has been killed
    questions: dict[str, Any] = {
        ask.__name__: ask for ask in (locate, machines, queue, history, past_job, matches, master, parameters)
    }
    try:
        answer = questions[arguments.pop("question")](**arguments)
    except (htcondor2.HTCondorException, OSError, RuntimeError, ValueError) as error:
        answer = {"error": " ".join(str(error).split())}
    sys.stdout.flush()
    print("\n" + json.dumps(answer), file=sys.stderr)
