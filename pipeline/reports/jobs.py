"""Find the one job that an ID means."""

import re
from typing import NamedTuple

from ..errors import Failure, UsageError
from ..warehouse.connection import Connection
from ..warehouse.schema import sql_files
from .sections import Parameters


class UnknownJob(Failure):
    """No source in the database knows the job."""


class JobId(NamedTuple):
    cluster: int
    proc: int
    global_id: str | None  # if that is what was given


def parse_id(job_id: str) -> JobId:
    found = re.fullmatch(r"(\d{1,10})(?:\.(\d{1,10}))?|[^#]*#(\d{1,10})\.(\d{1,10})#\d+", job_id.strip())
    if not found:
        raise UsageError(f'"{job_id}" is not a job id; give cluster.proc, such as 1234.0, or a GlobalJobId')
    return JobId(int(found[1] or found[3]), int(found[2] or found[4] or 0), found[0] if found[3] else None)


def choose(db: Connection, job_id: str, schedd: str | None) -> Parameters:
    """Gives the parameter $job, which the queries of sql/reports/job/ take."""
    cluster, proc, global_id = parse_id(job_id)
    wanted = {"cluster": cluster, "proc": proc, "global_job_id": global_id, "schedd": schedd}
    result = db.execute(sql_files.query("find_job"), wanted)
    columns, found = [column[0] for column in result.description], result.fetchall()
    if not found:
        raise UnknownJob(
            f"job {job_id}{f' on {schedd}' * bool(schedd)} is not in the warehouse; harvest its schedd or logs"
        )
    if len(found) > 1:
        choices = ", ".join(row[0] or f"--schedd {row[1]}" for row in found[:8])
        by_schedd = "--schedd, or " if len({row[1] for row in found}) > 1 else ""
        raise UsageError(f"{job_id} fits {len(found)} jobs; give {by_schedd}one of: {choices}")
    return {"job": dict(zip(columns, found[0], strict=True))}
