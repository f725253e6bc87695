"""Python 3 functions beside Java, Jython and `streaming_python`."""

import dataclasses
import random
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from benchmarks import (
    Case,
    Figure,
    PigJob,
    Timing,
    compare,
    extrapolated,
    generated,
    is_trial,
    jar_of,
    median_of,
    normalised,
    python3_files,
    same_rows,
    scaled,
    scratch,
    shared,
)
from benchmarks.functions import readings
from benchmarks.inputs import WORD, WORDS, Table, decimals, joined, one_of
from benchmarks.runner.probe import per_test, probe

LARGE, SMALL = "Five scalar functions", "The same on a small input"
_ROWS, _STREAMED_ROWS, _FEW_ROWS = 3_000_000, 100_000, 1_000
_JAVA_TARGET = 1 / 1.35
# How each engine's file gets `outputSchema`.
_IMPORTS = {
    "python3": "from pigkit import outputSchema\n",
    "jython": "",
    "streaming_python": "from pig_util import outputSchema\n",
}

_TITLE = one_of([word.title() for word in WORDS])
_ORDER = one_of([*WORDS, *(f"QX-{number}" for number in range(1000, 1500))])
_LOAN = joined("%s\t%s\t%s", decimals(1000, 90_000, 2), decimals(1, 15, 2), one_of(range(12, 121)))
_SCALARS = {
    "slug": (
        "FOREACH rows GENERATE f(title)",
        Table("titles", "title:chararray", joined("%s %s %s", _TITLE, WORD, _TITLE)),
    ),
    "check_digit": (
        "FOREACH rows GENERATE code, f(code)",
        Table("barcodes", "code:chararray", one_of(range(10**6, 10**7))),
    ),
    "mentions_order": (
        "FILTER rows BY f(note)",
        Table("notes", "note:chararray", joined("%s %s %s %s", WORD, WORD, _ORDER, WORD)),
    ),
    "monthly_payment": (
        "FOREACH rows GENERATE f(amount, percent, months)",
        Table("loans", "amount:double, percent:double, months:int", _LOAN),
    ),
    "is_leap_year": (
        "FILTER rows BY f(year)",
        Table("births", "name:chararray, year:int", joined("%s\t%s", WORD, one_of(range(1880, 2021)))),
    ),
}


@cache
def _scalars_folder() -> Path:
    folder = scratch()
    for engine, line in _IMPORTS.items():
        (folder / f"for_{engine}.py").write_text(line + python3_files.SCALARS)
    return folder


def _scalar_job(name: str, engine: str, rows: int) -> PigJob:
    statement, table = _SCALARS[name]
    if engine == "java":
        definition = f"REGISTER '{jar_of('Scalars')}'; DEFINE f Scalars\\${name};"
    else:
        definition = f"REGISTER 'for_{engine}.py' USING {engine} AS u; DEFINE f u.{name};"
    script = f"""{definition}
        rows = LOAD '$INPUT' AS ({table.schema});
        result = {statement};
        STORE result INTO '$OUTPUT';"""
    return PigJob(script, {"INPUT": table.file(rows)}, cwd=_scalars_folder())


def scalar(name: str, engine: str) -> Iterator[Figure]:
    job, java = partial(_scalar_job, name, engine), partial(_scalar_job, name, "java")
    few, rows = _FEW_ROWS, max(scaled(_ROWS), 3 * _FEW_ROWS)
    measure = f"`{name}` in {'FILTER' if _SCALARS[name][0].startswith('FILTER') else 'GENERATE'}"
    beside_java = partial(compare, peer_name="a Java UDF", way=_way(engine))

    large = partial(beside_java, f"{measure}, {rows:,} rows", peer=shared(java(rows)), group=LARGE)
    if engine == "streaming_python":
        sample = max(scaled(_STREAMED_ROWS), 2 * few)
        yield large(
            ours=extrapolated(job, few, sample, rows), check=lambda ours, _: same_rows(ours, java(sample)())
        )
    else:
        yield large(ours=job(rows), repeat_near=_JAVA_TARGET if engine == "python3" else None)
    yield beside_java(f"{measure}, {few:,} rows", shared(job(few)), shared(java(few)), group=SMALL)


def _way(engine: str) -> str:
    return f"`USING {engine}`"


def summary(figures: Sequence[Figure]) -> Iterator[Figure]:
    """The medians of Python 3 against each of the others."""
    targets = {"java": (_JAVA_TARGET, 1), "jython": (1.4, 2), "streaming_python": (20, 30)}
    for group, rows in ((LARGE, scaled(_ROWS)), (SMALL, _FEW_ROWS)):
        found = {(each.measure, each.way): each for each in figures if each.group == group}
        ours = [each for each in found.values() if each.way == _way("python3")]
        for engine, (target, aim) in targets.items():
            pairs = [
                dataclasses.replace(each, peer=other.ours, peer_cpu=other.cpu)
                for each in ours
                if (other := found.get((each.measure, _way(engine))))
            ]
            if pairs := ours if engine == "java" else pairs:
                yield median_of(
                    f"the median of {len(pairs)} scalar functions, on {rows:,} rows",
                    pairs,
                    "Java UDFs" if engine == "java" else _way(engine),
                    **({"target": target, "aim": aim} if group == LARGE else {}),
                )


def _people(rows: int) -> Path:
    """Rows of `id, age, income`. A smaller file is the start of a larger one."""

    def write(path: Path) -> None:
        draw = random.Random(3).uniform
        path.write_text("".join(f"{n}\t{draw(18, 90):.1f}\t{draw(10, 200):.2f}\n" for n in range(rows)))

    return generated(f"people-{rows}.tsv", write)


def _train(is_forest: bool, file: Path) -> None:
    import joblib  # slow to import, and only this needs them
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    chance = random.Random(5)
    people = [(chance.uniform(18, 90), chance.uniform(10, 200)) for _ in range(2000)]
    labels = [age - income / 3 + chance.gauss(0, 15) > 20 for age, income in people]
    estimator = RandomForestClassifier(max_depth=6, random_state=0) if is_forest else LogisticRegression()
    joblib.dump(estimator.fit(people, labels), file)


def model(name: str, is_forest: bool, sample: int) -> Iterator[Figure]:
    folder, few, rows = scratch(), 10, scaled(1_000_000)
    sample = 2 * few if is_trial() else sample
    _train(is_forest, folder / "model.joblib")
    for engine, source in python3_files.MODEL.items():
        (folder / f"for_{engine}.py").write_text(source)

    def job(engine: str, rows: int) -> PigJob:
        script = f"""REGISTER 'for_{engine}.py' USING {engine} AS model;
            people = LOAD '$INPUT' AS (id:int, age:double, income:double);
            scored = FOREACH people GENERATE id, model.risk(age, income);
            STORE scored INTO '$OUTPUT';"""
        return PigJob(script, {"INPUT": _people(rows)}, cwd=folder)

    def rows_of_sample(text: bytes) -> bytes:
        return b"".join(row for row in text.splitlines(True) if int(row.partition(b"\t")[0]) < sample)

    def check(ours: Timing, peer: Timing) -> str:
        assert ours.text().count(b"\n") == rows, "Some rows were not scored."
        return normalised("of the sample", ours=rows_of_sample)(ours, peer)

    yield compare(
        f"scikit-learn's {name} on {rows:,} rows, with `batch=True`",
        job("python3", rows),
        extrapolated(partial(job, "streaming_python"), few, sample, rows),
        f"`streaming_python`, scaled from {sample:,} rows",
        check=check,
        target=100,
    )


def aggregate() -> Iterator[Figure]:
    folder, rows = scratch(), scaled(_ROWS)
    (folder / "means.py").write_text(python3_files.MEAN)

    def job(definition: str, function: str) -> PigJob:
        script = f"""{definition}
            readings = LOAD '$INPUT' AS (key:int, value:double);
            means = FOREACH (GROUP readings BY key) GENERATE group, {function}(readings.value);
            STORE means INTO '$OUTPUT';"""
        return PigJob(script, {"INPUT": readings(rows)}, cwd=folder)

    ours, peer = job("REGISTER 'means.py' USING python3 AS u;", "u.mean"), job("", "AVG")
    yield compare(
        f"an aggregate: the mean of {rows:,} rows in 10 groups", ours, peer, "`AVG`", target=1 / 1.15, aim=1
    )


def triple() -> Iterator[Figure]:
    count = max(4, scaled(50))

    def project(definition: str, function: str) -> Path:
        folder = scratch()
        (folder / "words.py").write_text(python3_files.SHOUT)
        for number in range(count):
            test, words = folder / f"t{number:03}", "\n".join([*WORDS[6 * number : 6 * number + 6], ""])
            (test / "input").mkdir(parents=True)
            (test / "input" / "words.tsv").write_text(words)
            (test / "output").write_text(words.upper())
            (test / "script.pig").write_text(f"""-- test {number}\n{definition}
                words = LOAD '$INPUT' AS (word:chararray);
                loud = FOREACH words GENERATE {function}(word);
                STORE loud INTO '$OUTPUT';""")
        return folder

    ours, peer = (
        probe(project("REGISTER 'words.py' USING python3 AS u;", "u.shout")),
        probe(project("", "UPPER")),
    )
    measure = f"median of {count} triples with a Python 3 function"
    yield per_test(measure, ours, peer, "the same with a builtin", count, target=1 / 1.5, aim=1)


CASES: dict[str, Case] = {
    **{f"{name}/{engine}": partial(scalar, name, engine) for name in _SCALARS for engine in _IMPORTS},
    "linear_model": partial(model, "logistic regression", is_forest=False, sample=30_000),
    "forest": partial(model, "random forest of 100 trees", is_forest=True, sample=1_500),
    "aggregate": aggregate,
    "triple": triple,
}
