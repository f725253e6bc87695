from house.names import shouted

from pigkit import accumulator, algebraic, outputSchema


@outputSchema("chararray")
def label(text, prefix=""):
    return prefix + shouted(text)


@algebraic("(rows:long, total:long)")
class tally(object):
    def initial(self, values):
        return len(values), sum(values)

    def intermediate(self, states):
        return tuple(map(sum, zip(*states)))

    def final(self, state):
        return state


@accumulator("long")
class rows_seen(object):
    def __init__(self):
        self.count = 0

    def accumulate(self, values):
        self.count += len(values)

    def final(self):
        return self.count
