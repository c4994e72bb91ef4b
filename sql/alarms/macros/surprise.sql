-- How unlikely so many failures are at a usual rate: the binomial log-likelihood ratio, and 0 if they are no more than
-- usual. Chance exceeds 11 about once in a million.
create macro surprise(failures, tries, usual_rate) as case
    when failures > tries * usual_rate
        then
            failures * ln(failures / (tries * usual_rate))
            + (tries - failures) * ln(greatest(tries - failures, 1e-9) / (tries * (1 - usual_rate)))
    else 0
end
