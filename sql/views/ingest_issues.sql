-- One row per thing not read, or gap found.
select distinct kind, path, position, reason, run from internal.issues
