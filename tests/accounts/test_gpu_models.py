"""The model of a GPU, from a job's ad, its log or its machine's slots."""

import json

from tests.helpers import T0, cli, contents, event, ingest, rows, slot, submit, terminate, write
from tests.morning import ran

HOUR, DAY = 3600, 86400
BY_MODEL = "select gpu_model, sum(gpu_hours) from usage_daily group by all"


def on(host, cluster, day=0, gpus=1, **more):
    return ran(cluster, 0, T0 + day * DAY, HOUR, RequestGPUs=gpus, LastRemoteHost=f"slot1@{host}", **more)


def machine(host, model, day=0):
    sizes = {"Cpus": 8, "TotalSlotCpus": 8, "GPUs": 0, "TotalSlotGPUs": 2}
    return slot(f"slot1@{host}", day * DAY, PartitionableSlot=True, GPUs_DeviceName=model, **sizes)


def test_the_ad_and_the_log_come_before_the_machine(load):
    executing = ["Job executing on host: <192.0.2.9:9618?alias=n1>", "\tAvailableGPUs = { GPUs_GPU_1a }"]
    device = '\tGPUs_GPU_1a = [ Id = "GPU-1a"; DeviceName = "Tesla T4"; DeviceUuid = "1a" ]'
    as_json = {"MyType": "ExecuteEvent", "EventTypeNumber": 1, "Cluster": 6, "Proc": 0, "Subproc": 0}
    as_json |= {"EventTime": "2026-03-01T11:00:00", "ExecuteProps": {"GPUs_GPU_2b": {"DeviceName": "NVIDIA H100"}}}
    db = load(
        history=on("n1", 1, MachineAttrGPUs_DeviceName0="NVIDIA A100") + on("n1", 2, gpus=2) + on("n1", 3, gpus=4)
        + on("n1", 4, gpus=0) + on("mixed", 5, gpus=8) + on("n1", 6, gpus=16),
        log=submit(2, -HOUR - 10) + event(1, 2, -HOUR, *executing, device) + terminate(2, 0),
        json_log=json.dumps(as_json, indent=4) + "\n",
        machines=machine("n1", "NVIDIA L40S") + machine("mixed", None)
        + slot("slot1_1@mixed", DynamicSlot=True, GPUs=1, GPUs_DeviceName="Tesla P100"),
    )  # fmt: skip
    assert dict(rows(db, BY_MODEL)) == {"NVIDIA A100": 1, "Tesla T4": 2, "NVIDIA L40S": 4, None: 8, "NVIDIA H100": 16}


def test_a_machines_new_model_does_not_change_its_past(tmp_path):
    nights = [
        {"history": on("n1", 1)},
        {"machines": machine("n1", "Tesla V100", 1) + machine("n2", "Tesla T4", 1)},
        {"machines": machine("n1", "NVIDIA H100", 5) + machine("n2", "Tesla T4", 5), "history": on("n1", 2, 6, 2)},
        {"machines": machine("n3", "Tesla T4", 9) + machine("n2", "Tesla T4", 9)},
    ]
    both = {"Tesla V100": 1, "NVIDIA H100": 2}
    for night, (files, wanted) in enumerate(zip(nights, [{None: 1}, {"Tesla V100": 1}, both, both], strict=True)):
        ingest("data", write(tmp_path / f"in{night}", files))
        assert dict(rows("data", BY_MODEL)) == wanted
    before = contents("data", ["usage_daily"])
    cli("rebuild", env={"TZ": "UTC"})
    assert contents("data", ["usage_daily"]) == before
