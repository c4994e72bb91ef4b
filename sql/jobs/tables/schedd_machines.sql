-- One row per schedd whose files have come from another machine's lake. The paths in its jobs' ads are of that machine.
-- Each load fills it from the query machines_of_schedds.
-- column machine: Where its files are. NULL if that is this machine, although another has read some of them too.
-- column readers: Every machine that has read logs of its DAGs, and `machine`. The empty name stands for this one.
create table internal.schedd_machines (
    schedd varchar,
    machine varchar,
    readers varchar[]
)
