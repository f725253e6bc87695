import os

from house.accidents import kill_once

from pigkit import loader, storer


@loader("id:long, machine:chararray, value:double, split:long")
def load(source, marks=""):
    for count, line in enumerate(source):
        if count == 30_000:  # by now Pig has been handed many rows
            kill_once(marks, "loader", os.getpid())
        number, machine, value = line.decode().split(";")
        yield int(number), machine, float(value), source.start


@storer(suffix=".txt")
def store(rows, marks=""):
    for count, row in enumerate(rows):
        if count == 30_000:
            kill_once(marks, "storer", os.getpid())
        yield ";".join(map(str, row)) + "\n"
