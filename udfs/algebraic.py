"""Aggregates. They use the combiner, except under USING jython, where they take a whole bag."""

if __name__ == "__lib__":  # Pig is registering this file: find pigkit, and share no names with other files
    import sys

    sys.path.append(sys._getframe().f_code.co_filename.rpartition("algebraic.py")[0] + "..")
    import pigkit

    pigkit.own_namespace()

from pigkit import algebraic
from pigkit.library import schemas
from pigkit.library.sampling import reservoir
from pigkit.library.statistics import counts, extremes, information, means, sketches, spread


@algebraic("double")
class geometric_mean(means.GeometricMean):
    """The nth root of the product of n values, without overflow.

    Null and empty: nulls are skipped; no values give null. Any zero gives 0; a negative value is an error.

    Example:
        readings = LOAD 'readings' AS (value:double);
        -- (2.0)
        -- (8.0)
        means = FOREACH (GROUP readings ALL) GENERATE agg.geometric_mean(readings.value);
        -- (4.0)
    """


@algebraic("double", check=schemas.bag_of_numbers)
class variance(spread.Spread):
    """The population variance. It stays right where values are large and close, such as 1e9 +/- 1.

    Null and empty: nulls are skipped; no values give null.

    Example:
        readings = LOAD 'readings' AS (value:double);
        -- (999999999.0)
        -- (1000000001.0)
        spread = FOREACH (GROUP readings ALL) GENERATE agg.variance(readings.value);
        -- (1.0)
    """


@algebraic("double", check=schemas.bag_of_numbers)
class stddev(spread.Spread):
    """The population standard deviation: the square root of `variance`.

    Null and empty: nulls are skipped; no values give null.

    Example:
        readings = LOAD 'readings' AS (value:double);
        -- (1.0)
        -- (5.0)
        spread = FOREACH (GROUP readings ALL) GENERATE agg.stddev(readings.value);
        -- (2.0)
    """

    root = True


@algebraic("double", check=schemas.bag_of_numbers)
class sample_variance(spread.Spread):
    """The variance of a sample, which divides by n - 1.

    Null and empty: nulls are skipped; fewer than two values give null.

    Example:
        readings = LOAD 'readings' AS (value:double);
        -- (1.0)
        -- (3.0)
        -- (5.0)
        spread = FOREACH (GROUP readings ALL) GENERATE agg.sample_variance(readings.value);
        -- (4.0)
    """

    of_sample = True


@algebraic("double", check=schemas.bag_of_numbers)
class sample_stddev(spread.Spread):
    """The standard deviation of a sample: the square root of `sample_variance`.

    Null and empty: nulls are skipped; fewer than two values give null.

    Example:
        readings = LOAD 'readings' AS (value:double);
        -- (1.0)
        -- (3.0)
        -- (5.0)
        spread = FOREACH (GROUP readings ALL) GENERATE agg.sample_stddev(readings.value);
        -- (2.0)
    """

    of_sample = root = True


@algebraic("double", check=schemas.bag_of_numbers)
class harmonic_mean(means.HarmonicMean):
    """The number of values over the sum of their reciprocals: the mean of rates.

    Null and empty: nulls are skipped; no values give null. Any zero gives 0; a negative value is an error.

    Example:
        legs = LOAD 'legs' AS (speed:double);
        -- (2.0)
        -- (8.0)
        trip = FOREACH (GROUP legs ALL) GENERATE agg.harmonic_mean(legs.speed);
        -- (3.2)
    """


@algebraic("double", check=schemas.bag_of_numbers)
class weighted_mean(means.WeightedMean):
    """The mean of a bag's first column, weighted by its second.

    Null and empty: rows with a null are skipped; no weight in all gives null. A negative weight is an error.

    Example:
        sales = LOAD 'sales' AS (price:double, count:int);
        -- (2.0,3)
        -- (6.0,1)
        paid = FOREACH (GROUP sales ALL) GENERATE agg.weighted_mean(sales.(price, count));
        -- (3.0)
    """


@algebraic(schemas.row_by_position, rows=True, joda=True)
class max_row(extremes.Extreme):
    """The row with the largest value at `position`, counted from 0. Of tied rows, the one that sorts last.

    Untyped values that spell numbers are compared as numbers.

    Null and empty: rows whose value is null or NaN are skipped; no values give null.

    Example:
        prices = LOAD 'prices' AS (item:chararray, price:double);
        -- (tea,3.5)
        -- (jam,2.0)
        -- (milk,)
        best = FOREACH (GROUP prices ALL) GENERATE FLATTEN(agg.max_row(prices, 1));
        -- (tea,3.5)
    """

    choose = max


@algebraic(schemas.row_by_position, rows=True, joda=True)
class min_row(extremes.Extreme):
    """The row with the smallest value at `position`, counted from 0. Of tied rows, the one that sorts first.

    Untyped values that spell numbers are compared as numbers.

    Null and empty: rows whose value is null or NaN are skipped; no values give null.

    Example:
        prices = LOAD 'prices' AS (item:chararray, price:double);
        -- (tea,3.5)
        -- (jam,2.0)
        -- (milk,)
        best = FOREACH (GROUP prices ALL) GENERATE FLATTEN(agg.min_row(prices, 1));
        -- (jam,2.0)
    """

    choose = min


@algebraic(schemas.adding("count", "long"), rows=True, joda=True, empty=[])
class value_counts(counts.Counts):
    """Each distinct row with a last field `count:long`: the most common first, ties in sorted order.

    Null and empty: null is counted like any value; an empty bag stays empty.

    Example:
        votes = LOAD 'votes' AS (colour:chararray);
        -- (red)
        -- (blue)
        -- (red)
        tally = FOREACH (GROUP votes ALL) GENERATE agg.value_counts(votes.colour);
        -- ({(red,2),(blue,1)})
    """


@algebraic(schemas.one_value, joda=True)
class mode(counts.Mode):
    """The most common value, in its own type. Of tied values, the smallest.

    Null and empty: nulls are skipped; no values give null.

    Example:
        votes = LOAD 'votes' AS (colour:chararray);
        -- (red)
        -- (blue)
        -- (red)
        winner = FOREACH (GROUP votes ALL) GENERATE agg.mode(votes.colour);
        -- (red)
    """


@algebraic("double", untyped="bytes", joda=True)
class entropy(information.Entropy):
    """Shannon's entropy of the values, in nats, or in bits with a `base` of 2.

    With several columns, it is their joint entropy.

    Null and empty: rows with a null are skipped; no values give null.

    Example:
        votes = LOAD 'votes' AS (colour:chararray);
        -- (red)
        -- (blue)
        -- (red)
        -- (green)
        bits = FOREACH (GROUP votes ALL) GENERATE agg.entropy(votes.colour, 2);
        -- (1.5)
    """


@algebraic("double", untyped="bytes", joda=True)
class mutual_information(information.MutualInformation):
    """How much one of a bag's two columns tells about the other, in nats, or in bits with a `base` of 2.

    Each distinct value is a category, so put measurements into bins first.

    Null and empty: rows with a null are skipped; no values give null.

    Example:
        days = LOAD 'days' AS (sky:chararray, umbrella:boolean);
        -- (rain,true)
        -- (sun,false)
        bits = FOREACH (GROUP days ALL) GENERATE agg.mutual_information(days.(sky, umbrella), 2);
        -- (1.0)
    """


@algebraic("long", check=sketches.needs_jython, untyped="bytes", joda=True, empty=0)
class approx_distinct(sketches.DistinctCount):
    """About how many distinct values there are, by Apache DataSketches' HyperLogLog.

    It runs only on Jython, and needs pigkit.jar.

    It is exact up to 1,000. Beyond that the standard error is 1.04 / sqrt(2 ^ precision): by default 0.8%,
    so within 2.5% nearly always, in 16 KB a group. How the input is split makes no difference. With
    several columns, it counts distinct rows.

    Null and empty: rows with a null are skipped; no values give 0.

    Example:
        REGISTER '$PIGKIT/pigkit.jar';
        DEFINE approx_distinct org.pigkit.Aggregate('udfs/algebraic.py', 'approx_distinct');
        votes = LOAD 'votes' AS (colour:chararray);
        -- (red)
        -- (blue)
        -- (red)
        colours = FOREACH (GROUP votes ALL) GENERATE approx_distinct(votes.colour);
        -- (2)
    """


@algebraic(sketches.quantiles_schema, check=sketches.needs_jython)
class approx_quantiles(sketches.Quantiles):
    """A tuple with a quantile for each of `fractions`, by Datadog's DDSketch.

    It runs only on Jython, and needs pigkit.jar.

    Up to 1,000 values, it gives what `quantiles` does. Beyond that, each result differs from the value at
    rank `fraction * (n - 1)`, rounded down, by at most `error` times that value: by default 1%. So subtract
    a large offset first, as from timestamps. The fractions 0 and 1 are exact, and how the input is split
    makes no difference. Under `USING jython`, the fractions follow the bag, as in `(bag, 0.5, 0.99)`. To
    give `error` there, make them one text: `(bag, '0.5,0.99', 0.001)`.

    Null and empty: nulls are skipped; no values give null. NaN and infinity are errors.

    Example:
        REGISTER '$PIGKIT/pigkit.jar';
        DEFINE approx_quantiles org.pigkit.Aggregate('udfs/algebraic.py', 'approx_quantiles',
            'fractions=0.5,0.99');
        calls = LOAD 'calls' AS (millis:int);
        -- (90)
        -- (10)
        -- (20)
        waits = FOREACH (GROUP calls ALL) GENERATE approx_quantiles(calls.millis);
        -- ((20.0,90.0))
    """


@algebraic(schemas.same_bag, rows=True, joda=True, empty=[])
class reservoir_sample(reservoir.Reservoir):
    """`size` rows drawn at random, without replacement, or all if there are fewer. Equal rows count apart.

    The same `seed` gives the same sample. It is also the same for any split and order of the input if no
    row repeats, or if there are at most 2,000 + 20 * `size` distinct rows.

    Null and empty: rows with nulls are drawn like any other; an empty bag stays empty.

    Example:
        users = LOAD 'users' AS (id:int);
        -- (1)
        -- (2)
        -- (3)
        drawn = FOREACH (GROUP users ALL) GENERATE SIZE(agg.reservoir_sample(users, 2, 7));
        -- (2)
    """


@algebraic(schemas.vector)
class vector_mean(means.VectorMean):
    """The mean of vectors, as a tuple of doubles. A vector is a whole row, or a row's only field if a tuple.

    Null and empty: vectors with a null are skipped; no vectors give null. Different lengths are an error.

    Example:
        points = LOAD 'points' AS (x:double, y:double);
        -- (0.0,1.0)
        -- (3.0,2.0)
        centre = FOREACH (GROUP points ALL) GENERATE agg.vector_mean(points.(x, y));
        -- ((1.5,1.5))
    """
