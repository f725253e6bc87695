"""Aggregates. Through org.pigkit.Aggregate they use the combiner; USING jython, they take a whole bag."""

if __name__ == "__lib__":  # Pig is registering this file: find pigkit, and share no names with other files
    import sys

    sys.path.append(sys._getframe().f_code.co_filename.rpartition("algebraic.py")[0] + "..")
    import pigkit

    pigkit.own_namespace()

from math import exp, log

from pigkit import algebraic


@algebraic("double")
class geometric_mean(object):
    """The nth root of the product of n values, without overflow.

    Nulls are skipped, and no values give null. Any zero gives 0. A negative value is an error.

    means = FOREACH (GROUP readings BY machine) GENERATE group, agg.geometric_mean(readings.value);
    """

    # A state is the sum of the logarithms, or None after a zero; the count; the least; the greatest.
    def initial(self, values):
        numbers = list(map(float, values))
        try:
            return sum(map(log, numbers)), len(numbers), min(numbers), max(numbers)
        except ValueError:
            for number in numbers:
                if number < 0:
                    raise ValueError("geometric_mean takes no negative values, but found %r" % number)
            return None, 0, 0.0, 0.0

    def intermediate(self, states):
        logs, counts, least, greatest = zip(*states)
        return None if None in logs else sum(logs), sum(counts), min(least), max(greatest)

    def final(self, state):
        logs, count, least, greatest = state
        if logs is None:
            return 0.0
        # Rounding must not carry the mean outside the values: that of 5 alone is 5.
        return min(max(exp(min(logs / count, log(greatest))), least), greatest)
