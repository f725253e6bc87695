from pigkit import accumulator, algebraic, outputSchema, own_namespace

own_namespace()


class _Sum(object):
    def __init__(self, scale=1):
        self.scale = scale

    def initial(self, values):
        return sum(values)

    intermediate = initial

    def final(self, state):
        return self.scale * state


@algebraic("long")
class capped(_Sum):
    LIMIT = 10

    def __init__(self, scale=2):
        super(capped, self).__init__(scale)

    def initial(self, values):
        return super(capped, self).initial([min(value, capped.LIMIT) for value in values])


class undecorated(capped):
    def final(self, state):
        return super(undecorated, self).final(state) + 1


@algebraic("double")
class halved(undecorated):
    def final(self, state):
        return super(halved, self).final(state) / 2.0


@accumulator("long")
class above:
    START = 100

    def __init__(self, least=0):
        self.least, self.count = least, above.START

    def accumulate(self, values):
        self.count += sum(value > self.least for value in values)

    def final(self):
        return self.count


@accumulator("long")
class not_above(above):
    def accumulate(self, values):
        above.accumulate(self, values)
        self.count -= len(values)


@outputSchema("long")
def limit():
    return capped.LIMIT + capped([1, 2])
