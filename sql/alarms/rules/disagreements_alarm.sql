-- One row per way in which sources contradict each other.
select
    3 as urgency,
    'ingest' as topic,
    'disagreement' as kind,
    disagreement as subject,
    count(*) as how_many,
    'Jobs on which sources disagree' as what,
    min(detail) as detail,
    'select * from disagreements where disagreement = ' || quoted(disagreement) as query
from disagreements
group by disagreement
