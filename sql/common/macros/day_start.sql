-- When a day begins. Where clocks go back from 01:00, midnight comes twice, and a cast would give the second.
create macro day_start(its_day) as case
    when (its_day::date::timestamptz - interval 1 hour)::date = its_day::date
        then its_day::date::timestamptz - interval 1 hour
    else its_day::date::timestamptz
end
