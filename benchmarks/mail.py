"""The mail loader, beside Pig reading the same files as lines."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

from benchmarks import Case, Figure, PigJob, Timing, compare, generated, scaled
from benchmarks.weather import EVERY_COLUMN, loading

SCRIPT = Path(__file__).parents[1] / "scripts" / "dedupe_mail.pig"
READ_LINES = """
    lines = LOAD '$INPUT' USING TextLoader() AS (line:chararray);
    none = FILTER lines BY line IS NULL;
    STORE none INTO '$OUTPUT';
"""
MIME = (
    'Content-Type: multipart/alternative; boundary="part"\n\n'
    "--part\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n{0}\n"
    "--part\nContent-Type: text/html\n\n{0}\n--part--\n"
)
CROSS_POSTED = 40  # one message in this many


def messages(count: int, mime_share: float) -> Iterator[str]:
    """Made-up posts of about 2.3 kB, the mean size in the 20 Newsgroups corpus."""
    chance = random.Random(8)
    words = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(5000)]
    lines = [" ".join(chance.choices(words, k=10)) + "\n" for _ in range(5000)]
    for number in range(count):
        sent = format_datetime(
            datetime.fromtimestamp(chance.randrange(7 * 10**8, 8 * 10**8), UTC), usegmt=True
        )
        body = "".join(chance.choices(lines, k=int(chance.expovariate(1 / 28)) + 1))
        yield (
            f"Newsgroups: made.up\nPath: {'!'.join(chance.choices(words, k=30))}\n"
            f"From: {chance.choice(words)}@example.org ({chance.choice(words).title()})\n"
            f"Subject: Re: {chance.choice(lines)}Message-ID: <{number}@example.org>\n"
            f"References: <{number // 2}@example.org>\n <{number // 3}@example.org>\n"
            f"Organization: {chance.choice(words)}\nDate: {sent}\nLines: {body.count(chr(10))}\n"
        ) + (MIME.format(body) if chance.random() < mime_share else "\n" + body)


def newsgroups(count: int) -> Path:
    def write(folder: Path) -> None:
        for group in range(20):
            (folder / f"group{group}").mkdir(parents=True)
        previous = ""
        for number, message in enumerate(messages(count, mime_share=0)):
            is_copy = number % CROSS_POSTED == CROSS_POSTED - 1
            (folder / f"group{number % 20}" / str(number)).write_text(previous if is_copy else message)
            previous = message

    return generated(f"newsgroups-{count}", write)


def mbox(count: int) -> Path:
    def write(path: Path) -> None:
        with path.open("w") as file:
            separator = "From a@example.org Mon Apr  5 10:00:00 1993\n"
            file.writelines(f"{separator}{message}\n" for message in messages(count, mime_share=0.3))

    return generated(f"mail-{count}.mbox", write)


def deduplicate() -> Iterator[Figure]:
    count = scaled(20_000)

    def one_of_each(ours: Timing, _: Timing) -> str:
        kept = len(ours.text().splitlines())
        assert kept == count - count // CROSS_POSTED, f"{kept} of {count} messages were kept."
        return "no: the peer stores nothing. The messages that we kept are counted"

    params = {"INPUT": newsgroups(count)}
    ours, peer = PigJob(SCRIPT, params), PigJob(READ_LINES, params)
    title = f"De-duplicating {count:,} message files"
    yield compare(
        title, ours, peer, "`TextLoader` only reading them", target=1 / 1.5, aim=1, check=one_of_each
    )


def large_mbox() -> Iterator[Figure]:
    count = scaled(100_000)
    small, large = (
        loading("mail", mbox(size), EVERY_COLUMN, java_options=["-Xmx128m"])()
        for size in (count // 10, count)
    )
    title = f"All columns of an mbox of {count:,} messages, 30% of them multipart"
    yield Figure(title, large.seconds, cpu=large.cpu_seconds)
    yield Figure(
        "Its peak memory, in a 128 MB heap", large.peak_mb, small.peak_mb, "a tenth of it", unit="MB"
    )


CASES: dict[str, Case] = {"deduplicate": deduplicate, "mbox": large_mbox}
