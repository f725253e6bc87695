"""daily/script.pig in PySpark."""

from pyspark.sql import functions as F


def daily(visits, SINCE):
    recent = visits.where(F.col("day") >= SINCE)
    # FLATTEN drops a row whose bag is empty.
    tagged = recent.select("who", "seconds", F.explode("tags.tag").alias("tag"))
    # Pig's COUNT skips a row whose first field is null.
    counted = tagged.groupBy("tag").agg(F.count("who").alias("visits"), F.avg("seconds").alias("seconds"))
    return counted.orderBy(F.desc("visits"))
