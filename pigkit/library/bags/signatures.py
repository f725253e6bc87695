"""MinHash signatures and their bands. Users keep signatures, so no hash here may change.

Each row is hashed once, and the hash picks one of the signature's places. Each place keeps its least hash,
and an empty place copies another, found by a fixed random walk. That is one-permutation hashing with
Shrivastava's "optimal densification". It costs rows plus places, where plain MinHash costs rows times places.
"""

from __future__ import absolute_import, division

from hashlib import md5
from operator import eq
from struct import Struct, pack, unpack

from pigkit.library import Cached, schemas
from pigkit.library.comparing import Bag, canonical  # noqa: F401
from pigkit.library.spelling import to_bytes
from pigkit.schema import Field
from pigkit.type_names import Any, Dict, List, Sequence  # noqa: F401

MOST_HASHES = 1024
_RECALL = 0.99
_MULTIPLIER, _MODULUS = 48271, 2**31 - 1  # Park and Miller's generator
_place_and_hash = Struct(">ii8x").unpack
_first_long = Struct(">q8x").unpack


def signature(rows, size):
    # type: (Bag, int) -> bytes
    hashed = [_place_and_hash(md5(to_bytes(canonical(row))).digest()) for row in rows]
    least = {}  # type: Dict[int, int]
    for place, value in hashed:
        place %= size
        if value <= least.get(place, value):
            least[place] = value
    hashes = [least[place if place in least else _place_to_copy(place, least, size)] for place in range(size)]
    return pack(">%di" % size, *hashes)


def _place_to_copy(place, filled, size):
    # type: (int, Dict[int, int], int) -> int
    state = _place_and_hash(md5(pack(">i", place)).digest())[0] % (_MODULUS - 1) + 1
    while state % size not in filled:
        state = state * _MULTIPLIER % _MODULUS
    return state % size  # type: ignore[no-any-return]


def _size_of(signature):
    # type: (bytes) -> int
    if not signature or len(signature) % 4:
        raise ValueError("expected a signature from minhash, found %d bytes" % len(signature))
    return len(signature) // 4


def agreement(first, second):
    # type: (bytes, bytes) -> float
    size = _size_of(first)
    if size != _size_of(second):
        raise ValueError("expected signatures of one size, found %d and %d" % (size, _size_of(second)))
    return sum(map(eq, unpack("%di" % size, first), unpack("%di" % size, second))) / size


def buckets(signature, similarity):
    # type: (bytes, float) -> List[Any]
    step = 4 * _band_width[_size_of(signature), similarity]
    return [
        _first_long(md5(pack(">i", start) + signature[start : start + step]).digest())
        for start in range(0, len(signature) - step + 1, step)
    ]


@Cached
def _band_width(size, similarity):
    # type: (int, float) -> int
    if similarity is None or not 0 < float(similarity) <= 1:
        raise ValueError("the similarity must be above 0 and at most 1, not %s" % similarity)
    for width in range(size, 0, -1):
        if 1 - (1 - float(similarity) ** width) ** (size // width) >= _RECALL:
            return width
    raise ValueError("a signature of %d hashes is too short to find a similarity of %s" % (size, similarity))


def check_signatures(inputs):
    # type: (Sequence[Field]) -> None
    for field in inputs:
        if field.type != "bytearray":
            raise ValueError("expected a signature from minhash, found %s" % field)


def pairs_schema(inputs):
    # type: (Sequence[Field]) -> Field
    member = schemas.one_column(inputs)
    return Field(None, "bag", [Field(name, member.type, member.fields) for name in ("first", "second")])
