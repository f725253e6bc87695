import os
import zipfile

import numpy as np
from house.names import shouted

from pigkit import algebraic, data_file, outputSchema

SCALE = float(zipfile.ZipFile(data_file("scale of.zip")).read("scale"))


@outputSchema("chararray")
def shout(text: str) -> str:
    return shouted(text)


@outputSchema("(value:double, batch:int)", batch=True)
def scaled(values: np.ndarray):
    return [(value, len(values)) for value in values * SCALE]


@algebraic("(mean:double, largest_batch:int, combined_in:chararray, ended_in:chararray)")
class summary:
    def initial(self, values: np.ndarray, batches):
        return len(values), values.sum(), max(batches), os.environ["CONTAINER_ID"]

    def intermediate(self, states):
        counts, totals, batches, containers = zip(*states)
        return sum(counts), sum(totals), max(batches), min(containers)

    def final(self, state):
        count, total, batch, container = state
        return total / count, batch, container, os.environ["CONTAINER_ID"]
