"""One question to a daemon, as a program of its own: the bindings have no time-out and hold the GIL,
so only killing a process ends a call that hangs.

The arguments are the question, as JSON, and the id of the process that asks. Ads go to stdout in `-long` form; then
one line of JSON goes to stderr, with the rest of the answer or the error.
"""

import ctypes
import json
import os
import re
import signal
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

if __name__ == "__main__":
    # Have Linux kill this process when its parent ends. That comes first, as loading the bindings can hang too.
    PR_SET_PDEATHSIG = 1
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != int(sys.argv[2]):
        sys.exit("the process that asked has ended")

import classad2
import htcondor2

Answer = dict[str, Any]

_SLOTS_A_PAGE = 2000
_EPOCH_NUMBERS = ("ClusterId", "ProcId", "NumShadowStarts", "EpochWriteDate", "HoldReasonCode")
_EPOCH_PARTS = ("JobStatus", "InputPluginResultList", "OutputPluginResultList")
# What a schedd answers if it keeps no such file, and if it answers no question about its past.
_NOT_KEPT, _TURNED_OFF = "undefined in remote configuration", "Remote history has been disabled"


def _text(ad: Any) -> bytes:
    try:
        return bytes(ad.printOld().encode("utf-8", "surrogateescape"))
    except UnicodeDecodeError as error:
        return bytes(error.object)  # the whole ad, as the bytes that it has


def _print(ads: Iterable[Any]) -> None:
    for ad in ads:
        sys.stdout.buffer.write(_text(ad).rstrip(b"\n") + b"\n\n")


def _mean_bytes(ads: list[Any]) -> int:
    some = ads[:: len(ads) // 50 + 1]
    return sum(len(_text(ad)) for ad in some) // max(len(some), 1)


def _location(address: str, version: str, kind: str) -> Any:
    return classad2.ClassAd({"MyAddress": address, "CondorVersion": version, "MyType": kind})


def locate(collector: str | None) -> Answer:
    ads = htcondor2.Collector(collector).query(htcondor2.AdType.Schedd)
    _print(ads)
    names = ("Name", "MyAddress", "CondorVersion")
    return {"schedds": [[str(ad.get(name, "")) for name in names] for ad in ads]}


def machines(collector: str | None) -> Answer:
    """All slots. They are asked for in ranges of names, since the bindings hold a whole answer in memory."""
    ask = partial(htcondor2.Collector(collector).query, htcondor2.AdType.Startd)
    names = sorted(str(ad.get("Name", "")) for ad in ask(projection=["Name"]))
    bounds = [None, *map(classad2.quote, names[_SLOTS_A_PAGE::_SLOTS_A_PAGE]), None]
    for low, high in pairwise(bounds):
        clauses = [f'strcmp(Name ?: "", {bound}) {sign} 0' for bound, sign in ((low, ">="), (high, "<")) if bound]
        _print(ask(" && ".join(clauses) or "true"))
    return {}


def capacity(collector: str | None, attributes: list[str]) -> Answer:
    """The slots, with only `attributes` and the amounts of their resources.

    Dynamic slots are left out, since their partitionable slot says what they hold.
    """
    ask = partial(htcondor2.Collector(collector).query, htcondor2.AdType.Startd, "DynamicSlot =!= true")
    lists = {str(ad.get("MachineResources", "")) for ad in ask(projection=["MachineResources"])}
    resources = {"Cpus", "Memory", "Disk", "GPUs", *(name for text in lists for name in re.findall(r"\w+", text))}
    amounts = [prefix + name for name in sorted(resources - {"Swap"}) for prefix in ("", "TotalSlot")]
    _print(ask(projection=attributes + amounts))
    return {}


def accounting(collector: str | None) -> Answer:
    _print(htcondor2.Collector(collector).query(htcondor2.AdType.Any, 'MyType == "Accounting"'))
    return {}


def queue(address: str, version: str, constraint: str = "true", most: int = -1) -> Answer:
    """Print the queued jobs. If there are `most` or more, print none, and answer with their mean size."""
    schedd = htcondor2.Schedd(_location(address, version, "Scheduler"))
    ads = schedd.query(constraint, limit=most, opts=htcondor2.QueryOpt.IncludeClusterAd)
    if is_cut := 0 < most <= len(ads):
        return {"is_cut": is_cut, "ad_bytes": _mean_bytes(ads)}
    # Cluster ads are left out, except a job factory's, which says how many jobs are still to come.
    _print(ad for ad in ads if "ProcId" in ad or "JobMaterializeNextProcId" in ad)
    return {"is_cut": is_cut}


def queue_count(address: str, version: str, constraint: str) -> Answer:
    schedd = htcondor2.Schedd(_location(address, version, "Scheduler"))
    return {"count": len(schedd.query(constraint, ["ClusterId"], opts=htcondor2.QueryOpt.IncludeClusterAd))}


def scan_cap(address: str, version: str) -> Answer:
    """The most history records that the schedd scans for one query."""
    try:
        location = _location(address, version, "Scheduler")
        return {"cap": int(htcondor2.RemoteParam(location)["HISTORY_HELPER_MAX_HISTORY"])}
    except (htcondor2.HTCondorException, KeyError, ValueError):
        return {"cap": 10_000}  # the default before 24.12


def _record_key(ad: Any, is_epoch: bool) -> str:
    """What identifies a history record: its GlobalJobId. An epoch record has no id, so its key is an expression."""
    if not is_epoch:
        return str(ad.get("GlobalJobId"))
    clauses = [f"{name} =?= {ad[name] if isinstance(ad.get(name), int) else 'undefined'}" for name in _EPOCH_NUMBERS]
    return " && ".join(clauses + [f"{name} {'=!=' if name in ad else '=?='} undefined" for name in _EPOCH_PARTS])


def _constraint_for(key: str, is_epoch: bool) -> str:
    return f"({key})" if is_epoch else f"GlobalJobId =?= {classad2.quote(key)}"


def _records(address: str, version: str, is_epoch: bool, known: list[str], constraint: str, **more: Any) -> list[Any]:
    """History records, newest first, back to and including known[0]. `known` has the keys of the last two already read.

    HTCondor's `since` stops before the record that it names, and says nothing if that record is gone. So it is given
    known[1]: if known[0] then comes back, that proves that no record in between was lost.
    """
    schedd = htcondor2.Schedd(_location(address, version, "Scheduler"))
    since = classad2.ExprTree(_constraint_for(known[1], is_epoch)) if len(known) > 1 else None
    ask = partial(schedd.jobEpochHistory, ad_type=["EPOCH", "INPUT", "OUTPUT"]) if is_epoch else schedd.history
    return list(ask(constraint, since=since, **more))


def past(
    address: str, version: str, is_epoch: bool, known: list[str], most: int, top: str = "", constraint: str = "true"
) -> Answer:
    """Print the history or epoch records that are newer than known[0] and meet `constraint`, oldest first.

    `top` is the key of the newest record to print, when a backlog is read in pages. In the answer:

    - is_kept: the schedd has this history and serves it;
    - is_cut: there were `most` records or more, so none was printed;
    - is_joined: known[0] was found, so nothing has been lost since the last reading;
    - newest: what to pass as `known` next time.
    """
    wanted = " || ".join([f"({constraint})", *(_constraint_for(key, is_epoch) for key in [top, *known[:1]] if key)])
    try:
        ads = _records(address, version, is_epoch, known, wanted, match=most)
    except (htcondor2.HTCondorException, OSError, RuntimeError) as error:
        if _NOT_KEPT in str(error) or _TURNED_OFF in str(error):
            return {"is_kept": False, "is_turned_off": _TURNED_OFF in str(error)}
        raise
    keys = [_record_key(ad, is_epoch) for ad in ads]
    is_joined = bool(known) and known[0] in keys
    end = keys.index(known[0]) if is_joined else len(ads)
    start = (keys.index(top) if top in keys else end) if top else 0
    is_cut = not is_joined and len(ads) >= most
    if not is_cut:
        # Every query also returns the newest record, `top`; print it only in its own page.
        is_of_other_page = start < end and bool(top) and classad2.ExprTree(constraint).eval(ads[start]) is not True
        if is_of_other_page:
            start += 1
        _print(reversed(ads[start:end]))
    return {
        "is_kept": True,
        "is_cut": is_cut,
        "is_joined": is_joined,
        "has_top": top in keys,
        "newest": list(dict.fromkeys(keys[:end] + (known if is_joined or not keys else [])))[:2],
        "count": len(ads),
        "ad_bytes": _mean_bytes(ads),
    }


def past_count(address: str, version: str, is_epoch: bool, known: list[str], constraint: str) -> Answer:
    return {"count": len(_records(address, version, is_epoch, known, constraint, projection=["ClusterId"]))}


def past_job(address: str, version: str, constraint: str) -> Answer:
    _print(htcondor2.Schedd(_location(address, version, "Scheduler")).history(constraint, match=1))
    return {}


def matches(collector: str | None, job: str) -> Answer:
    """How many slots meet the job's requirements, and how many of those also accept the job."""
    ad = classad2.parseOne(job, classad2.ParserType.Old)
    slots = htcondor2.Collector(collector).query(htcondor2.AdType.Startd)
    wanted = [slot for slot in slots if slot.matches(ad)]
    return {"slots": len(slots), "wanted": len(wanted), "mutual": sum(slot.symmetricMatch(ad) for slot in wanted)}


def master(collector: str | None, name: str) -> Answer:
    """The address of the master with this name, else of one on this machine."""
    quoted = classad2.quote(name)
    ads = htcondor2.Collector(collector).query(htcondor2.AdType.Master, f"Name == {quoted} || Machine == {quoted}")
    return {"address": str(max(ads, key=lambda ad: ad["Name"] == name)["MyAddress"]) if ads else None}


def _number(text: str) -> int | None:
    """HTCondor evaluates a numeric setting as an expression, such as 1024 * 1024."""
    try:
        value = classad2.ExprTree(text).eval()
    except (classad2.ClassAdException, ValueError):
        return None
    return int(value) if type(value) in (int, float) else None


def parameters(numeric: Sequence[str] = ()) -> Answer:
    """HTCondor's configuration on this machine, by upper-case name; and the value of those that are `numeric`."""
    values = {name.upper(): htcondor2.param.get(name) for name in htcondor2.param}
    texts = {name: str(value) for name, value in values.items() if value is not None}
    return {"parameters": texts, "numbers": {name: _number(texts[name]) for name in numeric if name in texts}}


if __name__ == "__main__":
    arguments = json.loads(sys.argv[1])
    last_second = int(arguments.pop("deadline_seconds")) + 5
    signal.alarm(last_second)  # ends this process even if the parent is suspended, and so cannot kill it
    if "address" in arguments:
        # The bindings give up on a busy schedd after 20 s times this, whatever Q_QUERY_TIMEOUT says. A collector keeps
        # its own time-out, after which the pool's next collector is tried.
        htcondor2.param["TOOL_TIMEOUT_MULTIPLIER"] = str(last_second // 20 + 1)
    try:
        answer = globals()[arguments.pop("question")](**arguments)
    except (htcondor2.HTCondorException, OSError, RuntimeError, ValueError) as error:
        answer = {"error": " ".join(str(error).split())}
    sys.stdout.flush()
    print("\n" + json.dumps(answer), file=sys.stderr)
