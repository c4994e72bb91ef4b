-- Jobs.
select schedd, cluster_id, proc_id, disagreement, detail from disagreements
