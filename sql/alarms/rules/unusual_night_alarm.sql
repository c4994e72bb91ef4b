-- One row per measure of the whole pool that was far from its norm last night.
-- The urgency is low, because weekends and bursts of work cause this in a healthy pool too. Single owners and sites are
-- left out because they vary this much every day, and failure rates because they have their own alarm.
select
    3 as urgency,
    'changes' as topic,
    'unusual' as kind,
    measure as subject,
    1 as how_many,
    case measure
        when 'jobs' then 'Unusual number of jobs ended'
        when 'holds' then 'Unusually many holds'
        else 'Unusually long waits'
    end as what,
    case
        when measure like '%seconds'
            then duration_text(last_night) || ' against a norm of ' || duration_text(norm)
        else printf('%.0f against a norm of %.0f', last_night, norm)
    end as detail,
    'select * from nightly_changes where is_unusual and measure = ' || quoted(measure) as query
from nightly_changes
where is_unusual and dimension = 'pool' and measure <> 'failure_rate'
