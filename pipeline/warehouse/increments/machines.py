"""Keep track of the machine on which each schedd's files are, when other machines' lakes are among the sources.

The paths in a job's ad are stored with that machine's name in front. A load may learn the machine only after it has
stored such ads, as happens once for each access point, and they are then corrected.
"""

from ..connection import Connection
from ..runner import Runner
from ..schema import sql_files

_HAS_OTHERS = "from internal.streams where path not like '/%' and path like '%:/%' limit 1"
_RELOCATED = """
    create or replace temp table relocated as
    select schedd, found.machine from found_machines as found full join internal.schedd_machines as old using (schedd)
    where found.machine is distinct from old.machine or found.readers is distinct from old.readers
"""
_EVERY_DAY = "insert into internal.changed_days select loaded_through, ?, null, true from internal.state"


def update(db: Connection) -> None:
    """To be called after the models have run."""
    if not db.execute(_HAS_OTHERS).fetchall():
        return
    db.execute(f"create or replace temp table found_machines as {sql_files.query('machines_of_schedds')}")
    if not db.execute(_RELOCATED).fetchall()[0][0]:
        return
    db.execute("truncate internal.schedd_machines; insert into internal.schedd_machines from found_machines")
    db.execute(sql_files.query("locate_dags"))
    Runner(db).run({}, also=["distant_node_logs"])
    db.executemany(_EVERY_DAY, [[relation.name] for relation in sql_files.with_key("days from")])
