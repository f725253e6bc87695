"""The function library on Jython, by the ways that the topic `library` leaves out."""

from functools import partial

from benchmarks import Case, library
from benchmarks.library_cases import FUNCTIONS

ONLY_WHEN_NAMED = True

summary = library.medians_by_way

# Under USING jython an aggregate takes the whole bag, which the topic `functions` times.
CASES: dict[str, Case] = {
    f"{function.name}/{way}": partial(library.beside_peer, function, way)
    for function in FUNCTIONS
    for way in (["adapter"] if function.file == "algebraic" else ["adapter", "jython"])
    if f"{function.name}/{way}" not in library.CASES
}
