-- Failed transfers.
select schedd, cluster_id, proc_id, owner, direction, protocol, endpoint, error from transfers
where not is_success
order by all
