from pathlib import Path

import numpy as np

from pigkit import data_file, loader, storer

IN, OUT = Path(data_file("separators.txt")).read_text().strip()


@loader("machine:chararray, value:double")
def load(source):
    for line in source:
        _, machine, value = line.decode().split(IN)
        yield machine, np.float64(value)


@storer(suffix=".txt")
def store(rows):
    for row in rows:
        yield OUT.join([*map(str, row), str(Path(np.__file__).resolve())]) + "\n"
