-- The value of a string attribute of job_ads.ad, without its quotes.
create macro ad_string(written) as
case when written like '"%"' then replace(written[2:-2], '\"', '"') else written end
