"""Finds similar sets, such as the phrases of two texts, without comparing all pairs."""

if __name__ == "__lib__":  # Pig is registering this file: find pigkit, and share no names with other files
    import sys

    sys.path.append(sys._getframe().f_code.co_filename.rpartition("similarity.py")[0] + "..")
    import pigkit

    pigkit.own_namespace()

from pigkit import outputSchema, warn
from pigkit.library import schemas, whole
from pigkit.library.bags import signatures
from pigkit.library.comparing import keys, order

MYPY = False
if MYPY:
    from typing import Any, Optional  # noqa: F401

    from pigkit.library.comparing import Bag  # noqa: F401


@outputSchema("double", check=schemas.any_of_bags, untyped="bytes", joda=True)
def jaccard(first, second):
    # type: (Optional[Bag], Optional[Bag]) -> Optional[float]
    """Exact Jaccard similarity: the distinct rows that are in both bags, as a share of those in either.

    Null and empty: a null bag gives null, and so do two empty ones. Null fields are equal.

    Example:
        carts = LOAD 'carts' AS (mine:{(item:chararray)}, yours:{(item:chararray)});
        -- ({(tea),(jam),(milk)},{(tea),(jam),(oats)})
        alike = FOREACH carts GENERATE sim.jaccard(mine, yours);
        -- (0.5)
    """
    if first is None or second is None or not (first or second):
        return None
    one, other = set(keys(first)), set(keys(second))
    return len(one & other) / float(len(one | other))


@outputSchema("bytearray", check=schemas.same_bag, joda=True)
def minhash(bag, size=128):
    # type: (Optional[Bag], int) -> Optional[bytes]
    """The MinHash signature of a bag's distinct rows: `size` hashes of 4 bytes each, at most 1,024.

    Two signatures agree in each place with a chance that is the bags' `jaccard` similarity. A signature
    depends only on the rows' text, so it can be stored and compared with later ones.

    Null and empty: both give null. A null field counts as empty text.

    Example:
        carts = LOAD 'carts' AS (items:{(item:chararray)});
        -- ({(tea),(jam),(milk)})
        bytes = FOREACH carts GENERATE SIZE(sim.minhash(items, 64));
        -- (256)
    """
    return signatures.signature(bag, whole(size, "size", 1, signatures.MOST_HASHES)) if bag else None


@outputSchema("double", check=signatures.check_signatures, untyped="bytes")
def minhash_similarity(first, second):
    # type: (Optional[bytes], Optional[bytes]) -> Optional[float]
    """Estimates `jaccard` from two signatures of one size. At size 128, the standard error is about 0.04.

    Null and empty: either null gives null.

    Example:
        carts = LOAD 'carts' AS (mine:{(item:chararray)}, yours:{(item:chararray)});
        -- ({(tea),(jam),(milk)},{(tea),(jam),(oats)})
        alike = FOREACH carts GENERATE
            ROUND_TO(sim.minhash_similarity(sim.minhash(mine, 1024), sim.minhash(yours, 1024)), 1);
        -- (0.5)
    """
    return None if first is None or second is None else signatures.agreement(first, second)


@outputSchema(
    "{(bucket:long)}", check=lambda inputs: signatures.check_signatures(inputs[:1]), untyped="bytes"
)
def minhash_bands(signature, similarity=0.8):
    # type: (Optional[bytes], float) -> Any
    """Cuts a signature into bands, and gives a bucket for each. GROUP by bucket to find similar sets.

    The bands are the widest with which two sets of that `similarity` share a bucket 99 times in 100. More
    similar sets do so more often. A similarity that is too low for the signature's size is an error.

    Null and empty: null gives an empty bag, so that FLATTEN drops the row.

    Example:
        carts = LOAD 'carts' AS (id:int, items:{(item:chararray)});
        -- (1,{(tea),(jam),(milk)})
        -- (2,{(oats),(rice)})
        -- (3,{(tea),(jam),(milk),(salt)})
        banded = FOREACH carts GENERATE id, FLATTEN(sim.minhash_bands(sim.minhash(items), 0.7));
        found = FOREACH (GROUP banded BY bucket) GENERATE FLATTEN(sim.bucket_pairs(banded.id));
        pairs = DISTINCT found;
        -- (1,3)
    """
    return [] if signature is None else signatures.buckets(signature, similarity)


@outputSchema(signatures.pairs_schema, joda=True)
def bucket_pairs(ids, most=100):
    # type: (Optional[Bag], int) -> Any
    """Each pair of a bucket's ids once, as `(first, second)` with the smaller first.

    In a bucket of more than `most` ids, each is paired only with the next `most * most / size`, or at least
    one, and there is a warning. So the work stays linear, and a chain of pairs still joins all the ids.

    Null and empty: null ids are skipped. A null bag gives null; fewer than two ids give an empty bag.

    Example:
        buckets = LOAD 'buckets' AS (members:{(id:int)});
        -- ({(7),(2),(5)})
        pairs = FOREACH buckets GENERATE sim.bucket_pairs(members);
        -- ({(2,5),(5,7),(2,7)})
    """
    if ids is None or len(ids) < 2:
        return ids and []
    members = sorted([each for (each,) in dict(zip(keys(ids), ids)).values() if each is not None], key=order)
    reach = max(1, whole(most, "most", 1) ** 2 // max(1, len(members)))
    if reach < len(members) - 1:
        warn("bucket_pairs left out some pairs of a bucket of %d" % len(members))
    return [pair for gap in range(1, min(reach + 1, len(members))) for pair in zip(members, members[gap:])]
