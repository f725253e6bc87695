"""Functions of single values. A null gives null, and untyped fields are read as text."""

if __name__ == "__lib__":  # Pig is registering this file: find pigkit, and share no names with other files
    import sys

    sys.path.append(sys._getframe().f_code.co_filename.rpartition("eval.py")[0] + "..")
    import pigkit

    pigkit.own_namespace()

from pigkit import as_text, outputSchema, warn
from pigkit.library import geography, schemas
from pigkit.library.text import distance, encoding, urls, words
from pigkit.library.text.addresses import split_address
from pigkit.library.times.parsing import parse_millis

MYPY = False
if MYPY:
    from typing import Any, Optional  # noqa: F401


@outputSchema("chararray")
def sort_chars(text):
    # type: (Optional[str]) -> Any
    """The text's characters in order of code point.

    Null and empty: null gives null; empty text stays empty.

    Example:
        people = LOAD 'people' AS (local:chararray);
        -- (tgibbs)
        keys = FOREACH people GENERATE ev.sort_chars(local);
        -- (bbgist)
    """
    if text is None:
        return None
    text = as_text(text)
    characters = sorted(text)
    if characters and ord(characters[-1]) >= 0xE000:  # Jython compares UTF-16, which differs from here up
        characters.sort(key=ord)
    return text[:0].join(characters)


@outputSchema("long")
def date_to_millis(text, pattern=None, zone=None):
    # type: (Any, Optional[str], Optional[str]) -> Any
    """Milliseconds since 1970, or null with a warning if the date is impossible or unreadable.

    With no pattern, it reads `20130105`, `Jan 5, 2013`, `5 Jan 2013`, `2012-11-28 22:42:00` and ISO 8601,
    and never guesses between day and month. A pattern is Joda's, as in `ToDate`. A time with no offset
    is in `zone`, or else in UTC. A time that the zone's clocks skip is impossible, except that midnight
    stands for the start of its day.

    Null and empty: null gives null; empty text is unreadable.

    Example:
        events = LOAD 'events' AS (day:chararray);
        -- (02/01/1970)
        -- (31/02/1970)
        times = FOREACH events GENERATE ev.date_to_millis(day, 'dd/MM/yyyy', 'Europe/Paris');
        -- (82800000)
        -- ()
    """
    if text is None:
        return None
    millis = parse_millis(text, pattern, zone)
    if millis is None:
        warn("date_to_millis cannot read '%.100s'" % text)
    return millis


@outputSchema("chararray")
def email_local(address):
    # type: (Optional[str]) -> Optional[str]
    """What stands before the last @, or null unless there is text on both sides of one.

    Null and empty: both give null.

    Example:
        people = LOAD 'people' AS (email:chararray);
        -- (Ann@Example.com)
        locals = FOREACH people GENERATE ev.email_local(email);
        -- (Ann)
    """
    return None if address is None else split_address(address)[0]


@outputSchema("chararray")
def email_domain(address):
    # type: (Optional[str]) -> Optional[str]
    """What follows the last @, in lower case, or null unless there is text on both sides of one.

    Null and empty: both give null.

    Example:
        people = LOAD 'people' AS (email:chararray);
        -- (Ann@Example.com)
        domains = FOREACH people GENERATE ev.email_domain(email);
        -- (example.com)
    """
    domain = None if address is None else split_address(address)[1]
    return domain and domain.lower()


@outputSchema(
    "(scheme:chararray, host:chararray, port:int, path:chararray, query:chararray, fragment:chararray)"
)
def url_parts(url):
    # type: (Optional[str]) -> Any
    """A URL's parts, split as RFC 3986 does. Scheme and host are in lower case; nothing is decoded.

    Only what follows `//` is a host, so `example.org/a` and `/a` are both paths.

    Null and empty: null gives null; a missing or empty part is null. A bad port gives null and a warning.

    Example:
        clicks = LOAD 'clicks' AS (url:chararray);
        -- (https://Example.org:8080/a/b?q=pig)
        parts = FOREACH clicks GENERATE FLATTEN(ev.url_parts(url));
        -- (https,example.org,8080,/a/b,q=pig,)
    """
    parts = None if url is None else urls.parts(url)
    if parts is None and url is not None:
        warn("url_parts cannot read the port in '%.100s'" % url)
    return parts


@outputSchema("map[chararray]")
def url_params(url):
    # type: (Optional[str]) -> Any
    """A map of a URL's query parameters, decoded as UTF-8. Of a repeated name, the first value counts.

    Null and empty: null gives null; no query gives an empty map; a name with no value has the empty string.

    Example:
        clicks = LOAD 'clicks' AS (url:chararray);
        -- (/search?q=black+%26+white&page=2)
        searches = FOREACH clicks GENERATE ev.url_params(url)#'q';
        -- (black & white)
    """
    return None if url is None else urls.parameters(url)


@outputSchema("{(word:chararray)}")
def word_tokens(text, lower=True):
    # type: (Optional[str], bool) -> Any
    """The words of a text in any script, in order, and in lower case unless `lower` is false.

    A word is letters and digits with their accents, composed (NFC), and any apostrophes inside it. Each
    Chinese character and hiragana is a word. Thai, Lao, Khmer and Burmese break only at spaces and
    punctuation.

    Null and empty: null gives null; text with no words gives an empty bag.

    Example:
        posts = LOAD 'posts' AS (text:chararray);
        -- (Don't panic: it's 42!)
        words = FOREACH posts GENERATE ev.word_tokens(text);
        -- ({(don't),(panic),(it's),(42)})
    """
    return None if text is None else words.tokens(text, lower)


@outputSchema("{(ngram:chararray)}")
def word_ngrams(text, n=2, lower=True):
    # type: (Optional[str], Optional[int], bool) -> Any
    """Each run of `n` words that `word_tokens` finds, joined by spaces.

    Null and empty: a null text or `n` gives null; fewer than `n` words give an empty bag.

    Example:
        posts = LOAD 'posts' AS (text:chararray);
        -- (Pigs eat anything.)
        phrases = FOREACH posts GENERATE ev.word_ngrams(text, 2);
        -- ({(pigs eat),(eat anything)})
    """
    return None if text is None or n is None else words.ngrams(text, int(n), lower)


@outputSchema("int")
def edit_distance(first, second):
    # type: (Optional[str], Optional[str]) -> Optional[int]
    """The fewest characters to insert, delete or replace to turn one text into the other (Levenshtein).

    A character is a code point. More than 50,000 in the two texts together are an error.

    Null and empty: either null gives null; the distance from empty text is the other's length.

    Example:
        names = LOAD 'names' AS (typed:chararray, meant:chararray);
        -- (kitten,sitting)
        typos = FOREACH names GENERATE ev.edit_distance(typed, meant);
        -- (3)
    """
    if first is None or second is None:
        return None
    return distance.edit_distance(as_text(first), as_text(second))


@outputSchema("chararray", untyped="bytes", joda=True)
def md5(value):
    # type: (Any) -> Optional[str]
    """The MD5 digest, in hexadecimal, of text as UTF-8 or of a bytearray's bytes.

    Null and empty: null gives null; empty text has a digest.

    Example:
        files = LOAD 'files' AS (text:chararray);
        -- (abc)
        digests = FOREACH files GENERATE ev.md5(text);
        -- (900150983cd24fb0d6963f7d28e17f72)
    """
    return None if value is None else encoding.hex_digest("md5", value)


@outputSchema("chararray", untyped="bytes", joda=True)
def sha(value, bits=256):
    # type: (Any, int) -> Optional[str]
    """The SHA digest, in hexadecimal, of text as UTF-8 or of a bytearray's bytes.

    `bits` is 224, 256, 384 or 512, or 1 for SHA-1.

    Null and empty: null gives null; empty text has a digest.

    Example:
        files = LOAD 'files' AS (text:chararray);
        -- (abc)
        digests = FOREACH files GENERATE ev.sha(text, 1);
        -- (a9993e364706816aba3e25717850c26c9cd0d89d)
    """
    return None if value is None else encoding.hex_digest(bits, value)


@outputSchema("chararray", untyped="bytes", joda=True)
def base64_encode(value):
    # type: (Any) -> Optional[str]
    """Text as UTF-8, or a bytearray's bytes, in padded base64 on one line.

    Null and empty: null gives null; empty text stays empty.

    Example:
        notes = LOAD 'notes' AS (text:chararray);
        -- (foob)
        coded = FOREACH notes GENERATE ev.base64_encode(text);
        -- (Zm9vYg==)
    """
    return None if value is None else encoding.to_base64(value)


@outputSchema("chararray")
def base64_decode(code):
    # type: (Optional[str]) -> Any
    """The UTF-8 text that base64 stands for. The URL-safe alphabet, line breaks and no padding are fine.

    Null and empty: null gives null; empty text stays empty. What is not base64, or not UTF-8 inside, gives
    null and a warning.

    Example:
        notes = LOAD 'notes' AS (code:chararray);
        -- (Zm9vYg==)
        plain = FOREACH notes GENERATE ev.base64_decode(code);
        -- (foob)
    """
    return None if code is None else encoding.from_base64(code, True)


@outputSchema("bytearray")
def base64_to_bytes(code):
    # type: (Optional[str]) -> Any
    """As `base64_decode`, but gives a bytearray, which may hold any bytes.

    Null and empty: null gives null; empty text gives no bytes. What is not base64 gives null and a warning.

    Example:
        images = LOAD 'images' AS (code:chararray);
        -- (/9j/4A==)
        sizes = FOREACH images GENERATE SIZE(ev.base64_to_bytes(code));
        -- (4)
    """
    return None if code is None else encoding.from_base64(code, False)


@outputSchema("double", check=schemas.numbers)
def great_circle_km(lat1, lon1, lat2, lon2):
    # type: (Any, Any, Any, Any) -> Optional[float]
    """The distance between two places, given in degrees, on a sphere of the Earth's mean radius.

    It is within 0.6% of the distance on the ellipsoid.

    Null and empty: any null gives null. So does, with a warning, a latitude beyond 90 or a longitude
    beyond 360 either way.

    Example:
        flights = LOAD 'flights' AS (lat1:double, lon1:double, lat2:double, lon2:double);
        -- (51.47,-0.45,40.64,-73.78)
        lengths = FOREACH flights GENERATE ROUND(ev.great_circle_km(lat1, lon1, lat2, lon2));
        -- (5541)
    """
    try:
        if lat1.__class__ is lon1.__class__ is lat2.__class__ is lon2.__class__ is float:
            return geography.great_circle_km(lat1, lon1, lat2, lon2)
        if lat1 is None or lon1 is None or lat2 is None or lon2 is None:
            return None
        return geography.great_circle_km(float(lat1), float(lon1), float(lat2), float(lon2))
    except ValueError:
        warn("great_circle_km cannot place %r" % ((lat1, lon1, lat2, lon2),))
        return None


@outputSchema(schemas.any_of, joda=True)
def coalesce(*values):
    # type: (*Any) -> Any
    """The first value that is not null.

    All must have one type, except that numbers widen and an untyped field may stand beside text.

    Null and empty: all null give null; empty text and an empty bag are values.

    Example:
        people = LOAD 'people' AS (nickname:chararray, name:chararray);
        -- (,Robert)
        -- (,)
        labels = FOREACH people GENERATE ev.coalesce(nickname, name, 'unknown');
        -- (Robert)
        -- (unknown)
    """
    for value in values:
        if value is not None:
            return value
