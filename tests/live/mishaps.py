"""DAGs that go wrong as users' DAGs do, after HTCondor's manual (hold codes, policy templates, DAGMan) and public
reports. What each should give follows from how it was broken."""

from dataclasses import dataclass, field

# What sites write. Each policy applies only to the jobs that name it, so that one pool can hold them all.
SITE = """
STARTER_UPDATE_INTERVAL = 2
STARTER_INITIAL_UPDATE_INTERVAL = 2
SHADOW_QUEUE_UPDATE_INTERVAL = 2
POLLING_INTERVAL = 2
PID_SNAPSHOT_INTERVAL = 2
PROCD_MAX_SNAPSHOT_INTERVAL = 2
NUM_CPUS = 48
DAGMAN_MAX_SUBMIT_ATTEMPTS = 1
SYSTEM_PERIODIC_HOLD_NAMES = memory disk lean
SYSTEM_PERIODIC_HOLD_memory = Rule =?= "memory" && JobStatus == 2 && MemoryUsage > RequestMemory
SYSTEM_PERIODIC_HOLD_memory_REASON = strcat("Memory usage of ", MemoryUsage, " MB exceeds the request")
SYSTEM_PERIODIC_HOLD_disk = Rule =?= "disk" && JobStatus == 2 && DiskUsage > RequestDisk
SYSTEM_PERIODIC_HOLD_lean = Rule =?= "lean" && JobStatus == 2 && MemoryUsage > 0 && RequestMemory > 20 * MemoryUsage
SYSTEM_PERIODIC_REMOVE = (Rule =?= "time" && JobStatus == 2 && time() - JobCurrentStartDate > MaxRuntime) \\
  || (Rule =?= "time" && JobStatus == 5 && time() - EnteredCurrentStatus > 86400)
OVER = (TARGET.Rule =?= "startd" && (TARGET.ResidentSetSize ?: 0) > Memory * 1024)
use POLICY : WANT_HOLD_IF(OVER, 102, memory usage exceeded request_memory)
"""


def job(*more, program="run.sh", queue="queue"):
    lines = [f"executable = {program}", "request_memory = 32", "request_disk = 1024", "should_transfer_files = yes"]
    return "\n".join([*lines, "output = a.out", "error = a.err", "log = a.log", *more, queue, ""])


def script(text):
    return f"#!/bin/sh\n{text}\n"


def until_given(attribute, least, work):
    """A program that goes on, to be caught by a policy, unless its job's ad has at least so much of something."""
    given = f"$(sed -n 's/^{attribute} = //p' $_CONDOR_JOB_AD)"
    return script(f'[ "{given}" -ge {least} ] && pause=4 || pause=600\n{work}')


HOG = until_given("RequestMemory", 200, "exec perl -e 'vec($x, 200 << 20, 8) = 1; sleep shift' $pause")
# A policy that fires at 32 MB may catch a program while it still grows. This one fits even the least advice, 128 MB.
SMALL_HOG = until_given("RequestMemory", 128, "exec perl -e 'vec($x, 80 << 20, 8) = 1; sleep shift' $pause")
FILLER = until_given("RequestDisk", 20480, "head -c 20M /dev/zero > big; sleep $pause; rm big")
SLOW = script("sleep 20")
CRASH = script("echo 'ValueError: no such channel' >&2; exit 2")
RUNNING_FOR = "JobStatus == 2 && time() - EnteredCurrentStatus"
HELD, ENDED = "Hold reason", "EXITING WITH STATUS"
DAG = "JOB A a.sub\nJOB Z ok.sub\nPARENT A CHILD Z\n"
COMMON = {"x.dag": DAG, "a.sub": job(), "run.sh": script("true"), "ok.sub": "executable = /bin/true\nqueue\n"}


@dataclass(frozen=True)
class Mishap:
    cause: str
    remedy: str
    words: str  # of the evidence
    files: dict = field(default_factory=dict)
    submit: tuple = ("x.dag",)  # HERE stands for the folder
    is_followed: bool = False  # the advice is carried out, and the DAG must then succeed

    @property
    def ready(self):
        return HELD if self.cause == "held" and "periodic_remove" not in self.files.get("a.sub", "") else ENDED


def of(cause, remedy, words, *commands, run=None, files=None, **more):
    own = {"a.sub": job(*commands)} | ({"run.sh": run} if run else {}) | (files or {})
    return Mishap(cause, remedy, words, own, **more)


MISHAPS = {
    "site_holds_for_memory": of("held", "raise_memory", "exceeds the request", '+Rule = "memory"', run=SMALL_HOG, is_followed=True),
    "startd_holds_for_memory": of("held", "raise_memory", "exceeded request_memory", '+Rule = "startd"', run=HOG, is_followed=True),
    "user_removes_for_memory": of("removed", "raise_memory", "PeriodicRemove", "periodic_remove = MemoryUsage > RequestMemory", run=SMALL_HOG, is_followed=True),
    "user_holds_at_a_fixed_size": of("held", "raise_memory", "PeriodicHold", "periodic_hold = JobStatus == 2 && MemoryUsage > 150", run=HOG, is_followed=True),
    "site_holds_for_waste": of("held", "lower_memory", "SYSTEM_PERIODIC_HOLD", '+Rule = "lean"', "request_memory = 2048", run=script("exec perl -e 'vec($x, 20 << 20, 8) = 1; sleep 20'"), is_followed=True),
    "site_holds_for_disk": of("held", "raise_disk", "DiskUsage", '+Rule = "disk"', run=FILLER, is_followed=True),
    "job_duration": of("held", "raise_time", "job duration", "allowed_job_duration = 5", run=SLOW, is_followed=True),
    "site_removes_for_time": of("removed", "raise_time", "MaxRuntime", '+Rule = "time"', "+MaxRuntime = 4", run=SLOW, is_followed=True),
    "user_holds_for_time": of("held", "raise_time", "Ran too long", f"periodic_hold = {RUNNING_FOR} > 2 * 2", 'periodic_hold_reason = "Ran too long"', run=SLOW, is_followed=True),
    "user_removes_for_time": of("removed", "raise_time", "PeriodicRemove", f"periodic_remove = {RUNNING_FOR} > 4", run=SLOW, is_followed=True),
    "input_named_memory": of("held", "provide_input", "memory limit.csv", "transfer_input_files = memory limit.csv", is_followed=True),
    "missing_input_then_removed": of("held", "provide_input", "disk.img", "transfer_input_files = disk.img", "periodic_remove = JobStatus == 5 && time() - EnteredCurrentStatus > 3", is_followed=True),
    "output_never_written": of("held", "write_output", "out_of_memory.txt", "transfer_output_files = out_of_memory.txt", run=script("echo 'Warning: no errors' >&2")),
    "crash_before_output": of("held", "fix_program", "no such channel", "transfer_output_files = result", run=CRASH),
    "remap_into_no_folder": of("held", "fix_submit", "absent/r", "transfer_output_files = r", 'transfer_output_remaps = "r = /proc/absent/r"', run=script("touch r")),
    "no_interpreter": of("held", "fix_program", "Failed to execute", run="#!/usr/bin/python9\n"),
    "held_on_exit": of("held", "fix_program", "OnExitHold", "on_exit_hold = ExitCode =!= 0", run=CRASH),
    "held_for_no_stated_reason": of("held", "unknown", "PeriodicHold", "periodic_hold = NumJobStarts > 0", run=script("sleep 600")),
    "never_matched": of("removed", "unknown", "PeriodicRemove", "requirements = false", "periodic_remove = JobStatus == 1 && time() - QDate > 3"),
    "command_not_found": of("job_exit", "fix_program", "not found", run=script("cmsRun cfg.py")),
    "segfault": of("job_signal", "fix_program", "a.err is empty", run=script("kill -SEGV $$")),
    "killed_by_someone": of("job_signal", "unknown", "signal 9", "request_memory = 1024", run=script("kill -9 $$")),
    "gpu_memory": of("job_exit", "fix_program", "CUDA", run=script("echo 'RuntimeError: CUDA out of memory.' >&2; exit 1")),
    "no_error_file": of("job_exit", "fix_program", "sets no error", "error =", "output =", run=CRASH),
    "if_and_else": of("job_exit", "fix_program", "no such channel", "if defined verbose", "error = v.err", "elif version >= 8.0", "error = q$(none).err", "else", "error = old.err", "endif", run=CRASH),
    "queue_matching": Mishap("job_exit", "fix_program", "bad b.in", {"a.sub": job("arguments = $(f)", "error = $Fn(f).err", queue="queue f matching files *.in"), "a.in": "", "b.in": "", "run.sh": script('[ $1 = a.in ] || { echo "Error: bad $1" >&2; exit 1; }')}),
    "outfile_dir": of("job_exit", "fix_program", "no such channel", run=CRASH, files={"logs/keep": ""}, submit=("-outfile_dir", "logs", "x.dag")),
    "by_absolute_path": of("job_exit", "fix_program", "no such channel", run=CRASH, files={"d/y.dag": DAG}, submit=("HERE/d/y.dag",)),
    "node_log_elsewhere": of("held", "provide_input", "later", "transfer_input_files = later", files={"x.dag": "CONFIG c\n" + DAG, "c": "DAGMAN_DEFAULT_NODE_LOG = @(DAG_DIR)/l/all.log", "l/keep": ""}),
    "no_executable": of("held", "provide_input", "absent.sh", "executable = absent.sh"),
    "condor_submit_complains": of("submit_failed", "fix_submit", "martian", "universe = martian", files={"x.dag": "CONFIG c\n" + DAG, "c": "DAGMAN_USE_DIRECT_SUBMIT = False"}),
    "no_script": of("post_script", "fix_script", "absent.sh", files={"x.dag": DAG + "SCRIPT POST A absent.sh\n"}),
    "no_subdag_file": of("submit_failed", "fix_dag", "absent.dag", files={"x.dag": "SUBDAG EXTERNAL A absent.dag\n"}),
    "unknown_child": of("dag_invalid", "fix_dag", "Y", files={"x.dag": DAG + "PARENT A CHILD Y\n"}),
    "time_limit_in_a_subdag": of("subdag", "see_subdag", "PeriodicRemove", f"periodic_remove = {RUNNING_FOR} > 4", run=SLOW, files={"x.dag": "SUBDAG EXTERNAL S in.dag\n", "in.dag": DAG}, is_followed=True),
    "halted": of("halted", "resume", "halt", run=script("sleep 8"), files={"x.dag": DAG + "SCRIPT PRE A halt.sh\n", "halt.sh": script("[ -e once ] || touch once x.dag.halt")}, is_followed=True),
    "removed_by_its_owner": of("removed", "resume", "condor_rm", run=SLOW, files={"x.dag": DAG + "SCRIPT PRE A rm.sh $DAGID\n", "rm.sh": script("[ -e once ] || { touch once; condor_rm $1; sleep 20; }")}, is_followed=True),
    "joins_and_a_save_point": of("job_exit", "fix_program", "no such channel", run=CRASH, files={"x.dag": "JOB P ok.sub\nJOB Q ok.sub\n" + DAG + "PARENT P Q CHILD A Z\nSAVE_POINT_FILE A here\n"}),
}  # fmt: skip
