-- Jobs on which sources disagree.
select schedd, cluster_id, proc_id, detail from disagreements
order by all
