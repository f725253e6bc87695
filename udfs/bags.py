"""Bags: building, cutting, set operations, exact quantiles and sessions. None needs sorted input."""

if __name__ == "__lib__":  # Pig is registering this file: find pigkit, and share no names with other files
    import sys

    sys.path.append(sys._getframe().f_code.co_filename.rpartition("bags.py")[0] + "..")
    import pigkit

    pigkit.own_namespace()

from pigkit import outputSchema
from pigkit.library import schemas
from pigkit.library.bags import reshaping, sets
from pigkit.library.statistics.quantiles import bag_quantiles
from pigkit.library.statistics.quantiles import fractions as checked_fractions
from pigkit.library.times import sessions

MYPY = False
if MYPY:
    from typing import Any, Optional  # noqa: F401

    from pigkit.library.comparing import Bag, Row  # noqa: F401


@outputSchema(schemas.bag_and_row, joda=True)
def bag_append(bag, row):
    # type: (Optional[Bag], Any) -> Optional[Bag]
    """The bag with one more row at its end. For a bag of one column, `row` may be a bare value.

    Null and empty: a null bag counts as empty and a null row adds nothing; both null give null.

    Example:
        carts = LOAD 'carts' AS (items:{(item:chararray, count:int)}, extra:(item:chararray, count:int));
        -- ({(tea,2)},(milk,1))
        fuller = FOREACH carts GENERATE bags.bag_append(items, extra);
        -- ({(tea,2),(milk,1)})
    """
    return reshaping.concat([bag, reshaping.as_bag(row)])


@outputSchema(schemas.bag_and_row, joda=True)
def bag_prepend(bag, row):
    # type: (Optional[Bag], Any) -> Optional[Bag]
    """The bag with one more row at its start. For a bag of one column, `row` may be a bare value.

    Null and empty: a null bag counts as empty and a null row adds nothing; both null give null.

    Example:
        paths = LOAD 'paths' AS (pages:{(page:chararray)});
        -- ({(shop),(pay)})
        whole = FOREACH paths GENERATE bags.bag_prepend(pages, 'home');
        -- ({(home),(shop),(pay)})
    """
    return reshaping.concat([reshaping.as_bag(row), bag])


@outputSchema(schemas.any_of_bags, joda=True)
def bag_concat(*bags):
    # type: (*Optional[Bag]) -> Optional[Bag]
    """The rows of all the bags, one bag after another, under the first bag's field names.

    Null and empty: a null bag counts as empty; if all are null, so is the result.

    Example:
        days = LOAD 'days' AS (morning:{(sale:int)}, evening:{(sale:int)});
        -- ({(3),(1)},{(3)})
        sales = FOREACH days GENERATE bags.bag_concat(morning, evening);
        -- ({(3),(1),(3)})
    """
    return reshaping.concat(bags)


@outputSchema(schemas.zipped, joda=True)
def bag_zip(*bags):
    # type: (*Any) -> Optional[Bag]
    """Joins the first rows of the bags into one row, then the second rows, and so on.

    Bags of different sizes are an error. A field name that is in several bags gets its bag's number, as
    in `bag2::id`.

    Null and empty: any null bag gives null; empty bags give an empty bag.

    Example:
        races = LOAD 'races' AS (lanes:{(lane:int)}, times:{(seconds:double)});
        -- ({(4),(5)},{(9.9),(10.1)})
        results = FOREACH races GENERATE bags.bag_zip(lanes, times);
        -- ({(4,9.9),(5,10.1)})
    """
    return None if None in bags else reshaping.zipped(bags)


@outputSchema(schemas.adding("i", "long"), joda=True)
def bag_enumerate(bag, start=0):
    # type: (Optional[Bag], Optional[int]) -> Optional[Bag]
    """Adds the field `i:long` to each row: its place in the bag, counted from `start`.

    Null and empty: a null bag or start gives null; an empty bag stays empty.

    Example:
        paths = LOAD 'paths' AS (pages:{(page:chararray)});
        -- ({(home),(shop)})
        steps = FOREACH paths GENERATE bags.bag_enumerate(pages, 1);
        -- ({(home,1),(shop,2)})
    """
    return None if bag is None or start is None else reshaping.numbered(bag, int(start))


@outputSchema(schemas.one_row, joda=True)
def bag_nth(bag, n=0):
    # type: (Optional[Bag], Optional[int]) -> Optional[Row]
    """The row at place `n`, counted from 0. The last row is -1.

    Null and empty: a null bag, a null `n` or a place beyond the bag gives null.

    Example:
        paths = LOAD 'paths' AS (pages:{(page:chararray)});
        -- ({(home),(shop),(pay)})
        ends = FOREACH paths GENERATE bags.bag_nth(pages, 0), bags.bag_nth(pages, -1);
        -- ((home),(pay))
    """
    return bag[int(n)] if bag and n is not None and -len(bag) <= int(n) < len(bag) else None


@outputSchema(schemas.parts, joda=True)
def bag_split(bag, size):
    # type: (Optional[Bag], Optional[int]) -> Optional[Bag]
    """Cuts a bag into rows of `(part:bag, i:long)`. Each part but the last has `size` rows.

    Null and empty: a null bag or size gives null; an empty bag has no parts.

    Example:
        queues = LOAD 'queues' AS (jobs:{(id:int)});
        -- ({(7),(8),(9)})
        batches = FOREACH queues GENERATE FLATTEN(bags.bag_split(jobs, 2));
        -- ({(7),(8)},0)
        -- ({(9)},1)
    """
    return None if bag is None or size is None else reshaping.split(bag, int(size))


@outputSchema(schemas.pairs, joda=True)
def bag_pairs(bag):
    # type: (Optional[Bag]) -> Any
    """Each pair of rows once, as `(first:tuple, second:tuple)`. More than 10,000 rows are an error.

    Null and empty: a null bag gives null; fewer than two rows give an empty bag.

    Example:
        baskets = LOAD 'baskets' AS (items:{(item:chararray)});
        -- ({(tea),(milk),(jam)})
        together = FOREACH baskets GENERATE bags.bag_pairs(items);
        -- ({((tea),(milk)),((tea),(jam)),((milk),(jam))})
    """
    return None if bag is None else reshaping.pairs(bag)


@outputSchema(schemas.same_bag, joda=True)
def bag_distinct_by(bag, *positions):
    # type: (Optional[Bag], *int) -> Optional[Bag]
    """The first row for each value of some fields, which are given by position, counted from 0.

    Null and empty: null is a value like any other; a null bag gives null; an empty bag stays empty.

    Example:
        days = LOAD 'days' AS (views:{(user:chararray, page:chararray)});
        -- ({(u1,home),(u2,shop),(u1,pay)})
        landings = FOREACH days GENERATE bags.bag_distinct_by(views, 0);
        -- ({(u1,home),(u2,shop)})
    """
    return bag and sets.distinct_by(bag, positions)


@outputSchema(schemas.any_of_bags, joda=True)
def bag_union(*bags):
    # type: (*Optional[Bag]) -> Optional[Bag]
    """The distinct rows that are in any of the bags, in the order of their first appearance.

    Null and empty: a null bag counts as empty; if all are null, so is the result. Null fields are equal.

    Example:
        weeks = LOAD 'weeks' AS (before:{(id:int)}, after:{(id:int)});
        -- ({(3),(1),(3)},{(2),(1)})
        ever = FOREACH weeks GENERATE bags.bag_union(before, after);
        -- ({(3),(1),(2)})
    """
    return sets.union(bags)


@outputSchema(schemas.any_of_bags, joda=True)
def bag_intersection(*bags):
    # type: (*Optional[Bag]) -> Optional[Bag]
    """The distinct rows that are in all of the bags, in the first bag's order.

    Null and empty: a null bag counts as empty; if all are null, so is the result. Null fields are equal.

    Example:
        weeks = LOAD 'weeks' AS (before:{(id:int)}, after:{(id:int)});
        -- ({(3),(1),(3)},{(2),(1)})
        stayed = FOREACH weeks GENERATE bags.bag_intersection(before, after);
        -- ({(1)})
    """
    return sets.first_bag_after(set.intersection, bags)


@outputSchema(schemas.any_of_bags, joda=True)
def bag_difference(*bags):
    # type: (*Optional[Bag]) -> Optional[Bag]
    """The distinct rows of the first bag that are in none of the others, in order.

    Pig's `SUBTRACT` takes only two bags, and keeps neither their order nor their schema.

    Null and empty: a null bag counts as empty; if all are null, so is the result. Null fields are equal.

    Example:
        weeks = LOAD 'weeks' AS (before:{(id:int)}, after:{(id:int)});
        -- ({(3),(1),(3)},{(2),(1)})
        gone = FOREACH weeks GENERATE bags.bag_difference(before, after);
        -- ({(3)})
    """
    return sets.first_bag_after(set.difference, bags)


@outputSchema("double", check=schemas.one_column_of_numbers)
def median(bag):
    # type: (Optional[Bag]) -> Any
    """The exact median of a bag of numbers: the middle value, or the mean of the middle two.

    Null and empty: nulls are skipped; no values give null; a NaN gives NaN.

    Example:
        shops = LOAD 'shops' AS (prices:{(price:int)});
        -- ({(9),(1),(4),(2)})
        middle = FOREACH shops GENERATE bags.median(prices);
        -- (3.0)
    """
    found = bag_quantiles(bag, (0.5,))
    return found and found[0]


@outputSchema(schemas.quantiles)
def quantiles(bag, *fractions):
    # type: (Optional[Bag], *float) -> Any
    """Exact quantiles of a bag of numbers: a tuple with a double for each fraction from 0 to 1.

    Each is a value from the bag, or the mean of two where the fraction falls between them. That is
    R's type 2 and NumPy's `averaged_inverted_cdf`.

    Null and empty: nulls are skipped; no values give null; a NaN makes every quantile NaN.

    Example:
        shops = LOAD 'shops' AS (prices:{(price:int)});
        -- ({(9),(1),(4),(2)})
        spread = FOREACH shops GENERATE bags.quantiles(prices, 0, 0.5, 0.9);
        -- ((1.0,3.0,9.0))
    """
    return bag_quantiles(bag, checked_fractions(fractions))


@outputSchema(sessions.schema, joda=True)
def sessionize(bag, gap="30m", position=0):
    # type: (Optional[Bag], str, int) -> Optional[Bag]
    """Sorts rows by time and adds `session_id:chararray`. A pause longer than `gap` ends a session.

    `gap` is such as `90s`, `1h30m` or `2d`. The time is the field at `position`: a datetime, milliseconds
    since 1970 as a long, or text that `date_to_millis` reads. The id is a hash of the session's first row,
    so it is the same in every run. Leave the user's key in the rows, and no two users share an id.

    Null and empty: a row whose time is null or unreadable comes last, with a null id; an unreadable time
    is also a warning. A null bag gives null; an empty bag stays empty.

    Example:
        views = LOAD 'views' AS (time:chararray, user:chararray);
        -- (2024-05-01T11:00,u1)
        -- (2024-05-01T09:00,u1)
        -- (2024-05-01T09:30,u1)
        visits = FOREACH (GROUP views BY user) GENERATE FLATTEN(bags.sessionize(views, '30m'));
        -- (2024-05-01T09:00,u1,dc189234f8cf568068dddccad384f4b1)
        -- (2024-05-01T09:30,u1,dc189234f8cf568068dddccad384f4b1)
        -- (2024-05-01T11:00,u1,940528623227a42a672015ed1a479954)
    """
    return bag and sessions.sessionize(bag, gap, position)
