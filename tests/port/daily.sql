-- daily/script.pig in DuckDB's SQL.
SELECT
    item.tag,
    count(who) AS visits,  -- Pig's COUNT skips a row whose first field is null
    avg(seconds) AS seconds
FROM visits
CROSS JOIN unnest(tags) AS items(item)  -- FLATTEN drops a row whose bag is empty
WHERE day >= $SINCE
GROUP BY item.tag
ORDER BY count(who) DESC
