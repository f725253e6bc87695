"""Window functions. Each takes a bag in order, as from a nested ORDER, and adds a field to its rows."""

if __name__ == "__lib__":  # Pig is registering this file: find pigkit, and share no names with other files
    import sys

    sys.path.append(sys._getframe().f_code.co_filename.rpartition("windows.py")[0] + "..")
    import pigkit

    pigkit.own_namespace()

from pigkit import outputSchema
from pigkit.library import schemas, whole
from pigkit.library.bags import reshaping, windows
from pigkit.library.statistics.moving import UNBOUNDED

MYPY = False
if MYPY:
    from typing import Any, Optional  # noqa: F401

    from pigkit.library.comparing import Bag  # noqa: F401


@outputSchema(schemas.adding("row_number", "long"), joda=True)
def row_number(bag):
    # type: (Optional[Bag]) -> Optional[Bag]
    """Adds the field `row_number:long`, counted from 1.

    Null and empty: a null bag gives null; an empty bag stays empty.

    Example:
        runs = LOAD 'runs' AS (race:chararray, seconds:int);
        -- (mile,300)
        -- (mile,280)
        placed = FOREACH (GROUP runs BY race) {
            sorted = ORDER runs BY seconds;
            GENERATE FLATTEN(w.row_number(sorted));
        };
        -- (mile,280,1)
        -- (mile,300,2)
    """
    return bag and reshaping.numbered(bag, 1)


@outputSchema(windows.adding("row_rank", "rank"), joda=True)
def row_rank(bag, keys):
    # type: (Optional[Bag], Optional[Bag]) -> Optional[Bag]
    """Adds the field `row_rank:long`, which is SQL's `RANK`: tied rows share a rank, and a gap follows them.

    `keys` holds the columns by which the bag is ordered, as in `sorted.seconds` or `sorted.(day, hour)`.

    Null and empty: null keys tie, and so do NaNs. A null bag gives null; an empty bag stays empty.

    Example:
        runs = LOAD 'runs' AS (race:chararray, seconds:int);
        -- (mile,300)
        -- (mile,280)
        -- (mile,280)
        placed = FOREACH (GROUP runs BY race) {
            sorted = ORDER runs BY seconds;
            GENERATE FLATTEN(w.row_rank(sorted, sorted.seconds));
        };
        -- (mile,280,1)
        -- (mile,280,1)
        -- (mile,300,3)
    """
    return windows.extended(bag, keys, windows.ranks, False)


@outputSchema(windows.adding("dense_rank", "rank"), joda=True)
def dense_rank(bag, keys):
    # type: (Optional[Bag], Optional[Bag]) -> Optional[Bag]
    """Adds the field `dense_rank:long`: as `row_rank`, but with no gap after tied rows.

    Null and empty: null keys tie, and so do NaNs. A null bag gives null; an empty bag stays empty.

    Example:
        races = LOAD 'races' AS (sorted:{(seconds:int)});
        -- ({(280),(280),(300)})
        placed = FOREACH races GENERATE w.dense_rank(sorted, sorted.seconds);
        -- ({(280,1),(280,1),(300,2)})
    """
    return windows.extended(bag, keys, windows.ranks, True)


@outputSchema(windows.adding("lag", "value"), joda=True)
def lag(bag, values, offset=1, default=None):
    # type: (Optional[Bag], Optional[Bag], int, Any) -> Optional[Bag]
    """Adds the field `lag`: the value from `offset` rows earlier, or `default` where there is no such row.

    `values` is one column of the bag, as in `sorted.price`.

    Null and empty: a null value stays null. A null bag gives null; an empty bag stays empty.

    Example:
        shares = LOAD 'shares' AS (sorted:{(day:int, price:double)});
        -- ({(1,9.5),(2,9.0),(3,9.75)})
        changes = FOREACH shares GENERATE w.lag(sorted, sorted.price);
        -- ({(1,9.5,),(2,9.0,9.5),(3,9.75,9.0)})
    """
    return windows.extended(bag, values, windows.shifted, -whole(offset, "offset"), default)


@outputSchema(windows.adding("lead", "value"), joda=True)
def lead(bag, values, offset=1, default=None):
    # type: (Optional[Bag], Optional[Bag], int, Any) -> Optional[Bag]
    """Adds the field `lead`: the value from `offset` rows later, or `default` where there is no such row.

    Null and empty: a null value stays null. A null bag gives null; an empty bag stays empty.

    Example:
        paths = LOAD 'paths' AS (sorted:{(page:chararray)});
        -- ({(home),(shop),(pay)})
        steps = FOREACH paths GENERATE w.lead(sorted, sorted.page, 1, 'exit');
        -- ({(home,shop),(shop,pay),(pay,exit)})
    """
    return windows.extended(bag, values, windows.shifted, whole(offset, "offset"), default)


@outputSchema(windows.adding("running_sum", "sum"), joda=True)
def running_sum(bag, values):
    # type: (Optional[Bag], Optional[Bag]) -> Optional[Bag]
    """Adds the field `running_sum`: the sum of the values so far, in the type that Pig's `SUM` gives.

    Null and empty: nulls are skipped; no values give null. A null bag gives null; an empty bag stays empty.

    Example:
        shops = LOAD 'shops' AS (sorted:{(day:int, sold:int)});
        -- ({(1,5),(2,),(3,2)})
        totals = FOREACH shops GENERATE w.running_sum(sorted, sorted.sold);
        -- ({(1,5,5),(2,,5),(3,2,7)})
    """
    return windows.extended(bag, values, windows.sums, UNBOUNDED, 0)


@outputSchema(windows.adding("running_mean", "mean"), joda=True)
def running_mean(bag, values):
    # type: (Optional[Bag], Optional[Bag]) -> Optional[Bag]
    """Adds the field `running_mean:double`: the mean of the values so far.

    Null and empty: nulls are skipped; no values give null. A null bag gives null; an empty bag stays empty.

    Example:
        shops = LOAD 'shops' AS (sorted:{(day:int, sold:int)});
        -- ({(1,5),(2,),(3,2)})
        means = FOREACH shops GENERATE w.running_mean(sorted, sorted.sold);
        -- ({(1,5,5.0),(2,,5.0),(3,2,3.5)})
    """
    return windows.extended(bag, values, windows.sums, UNBOUNDED, 0, True)


@outputSchema(windows.adding("moving_sum", "sum"), joda=True)
def moving_sum(bag, values, preceding, following=0):
    # type: (Optional[Bag], Optional[Bag], int, int) -> Optional[Bag]
    """Adds the field `moving_sum`: the sum over the row, `preceding` rows before it and `following` after.

    -1 reaches to the bag's start or end. Each sum is exact until it is rounded once, so a huge value, a NaN
    or an infinity affects only the windows that hold it. The time taken does not depend on the width.

    Null and empty: nulls are skipped; no values give null. A null bag gives null; an empty bag stays empty.

    Example:
        shops = LOAD 'shops' AS (sorted:{(day:int, sold:int)});
        -- ({(1,5),(2,1),(3,2)})
        totals = FOREACH shops GENERATE w.moving_sum(sorted, sorted.sold, 1);
        -- ({(1,5,5),(2,1,6),(3,2,3)})
    """
    return windows.extended(bag, values, windows.sums, preceding, following)


@outputSchema(windows.adding("moving_mean", "mean"), joda=True)
def moving_mean(bag, values, preceding, following=0):
    # type: (Optional[Bag], Optional[Bag], int, int) -> Optional[Bag]
    """Adds the field `moving_mean:double`: the mean over the same rows as `moving_sum`.

    Null and empty: nulls are skipped; no values give null. A null bag gives null; an empty bag stays empty.

    Example:
        shops = LOAD 'shops' AS (sorted:{(day:int, sold:int)});
        -- ({(1,5),(2,1),(3,3)})
        smooth = FOREACH shops GENERATE w.moving_mean(sorted, sorted.sold, 1, 1);
        -- ({(1,5,3.0),(2,1,3.0),(3,3,2.0)})
    """
    return windows.extended(bag, values, windows.sums, preceding, following, True)
