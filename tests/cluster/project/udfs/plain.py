import os

from house.names import shouted


@outputSchema("chararray")  # noqa: F821
def shout(text):
    return shouted(text)


@outputSchema("(container:chararray, sees:chararray)")  # noqa: F821
def surroundings(paths):
    return os.environ.get("CONTAINER_ID"), ",".join(filter(os.path.exists, paths.split(",")))
