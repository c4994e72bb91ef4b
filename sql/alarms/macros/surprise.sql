-- A score for how unlikely this many failures are at the usual rate. It is the binomial log-likelihood ratio, or 0 if
-- there are no more failures than usual. By chance alone, the score exceeds 11 about once in a million times.
create macro surprise(failures, tries, usual_rate) as case
    when failures > tries * usual_rate
        then
            failures * ln(failures / (tries * usual_rate))
            + (tries - failures) * ln(greatest(tries - failures, 1e-9) / (tries * (1 - usual_rate)))
    else 0
end
