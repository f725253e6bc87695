import base64
import io
import mailbox
import random
import re
import tarfile
import tracemalloc
from datetime import UTC, datetime, timedelta, timezone
from email.message import EmailMessage
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest

from pigkit.library.mail import dates, headers, mbox
from pigkit.streams import BadRecord, StreamError

SEPARATOR = b"From a@example.org Wed Nov  1 09:00:00 2017\n"


@pytest.fixture
def message(read):
    def one(data, *names, **options):
        (row,) = read("mail", data.encode() if isinstance(data, str) else data, **options)
        return tuple(row[name] for name in names) if len(names) > 1 else row[names[0]]

    return one


def test_every_column(read):
    data = (
        b"Received: one\nReceived: two\n\tfolded\n"
        b'From: "Doe, J" <j@example.org>\nTo: a@example.org,\n =?utf-8?q?B=2C_=C3=A9?= <b@example.org>\n'
        b"Cc: Team: c@example.org;\nNewsgroups: a.b, c.d\nSubject: Hi\nMessage-ID: <3@x>\n"
        b"In-Reply-To: <2@x> from someone\nReferences: <1@x>\n <2@x>\n"
        b"Date: 5 Jan 2013 10:00 +0100\n\na\tb\n\nc\n"
    )
    (row,) = read("mail", data, path="/m/1")
    assert row.pop("headers")["received"] == "one\ntwo\tfolded"
    assert row == {
        "message_id": "3@x",
        "sender": '"Doe, J" <j@example.org>',
        "subject": "Hi",
        "sent": datetime(2013, 1, 5, 9, tzinfo=UTC),
        "body": "a\tb\n\nc\n",
        "body_type": "text/plain",
        "sender_address": "j@example.org",
        "sender_name": "Doe, J",
        "recipients": [("a@example.org", None, "to"), ("b@example.org", "B, é", "to")]
        + [("c@example.org", None, "cc")],
        "newsgroups": [("a.b",), ("c.d",)],
        "in_reply_to": "2@x",
        "references": [(1, "1@x"), (2, "2@x")],
        "attachments": [],
        "path": "/m/1",
        "position": 1,
    }
    for saved in (data.replace(b"\n", b"\r\n"), data.replace(b"\n", b"\r"), b"\xef\xbb\xbf\n" + data):
        assert read("mail", saved) == read("mail", data)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Message-Id: <A@x>\n\n", "A@x"),
        ("MESSAGE-ID:\n <a@b@x> (comment)\n\n", "a@b@x"),
        ("Message-ID: a@x\n\n", "a@x"),
        ("Message-ID  : <12  @  local(blah) .example>\n\n", "12@local.example"),
        ("X-XXMessage-ID: <no@x>\nMessage-ID: <a@x>\n\n", "a@x"),
        ("Subject: s\n \nMessage-ID: <a@x>\n\n", "a@x"),
        ("Subject: s\nnot a field\nMessage-ID: <a@x>\n\n", "a@x"),
        ("Subject: s\n\nMessage-ID: <no@x>\n", None),
        ("Message-ID: <>\n\n", None),
        ("Message-ID:\nSubject: s\n\n", None),
    ],
)
def test_message_id(message, text, expected):
    assert message(text, "message_id") == expected


@pytest.mark.parametrize(
    ("text", "body"),
    [("Subject: s", ""), ("Subject: s\n", ""), ("Subject: s\n\n", ""), ("Subject: s\n\n\na", "\na")]
    + [("Subject: s\nno empty line\n\nb\n", "no empty line\n\nb\n"), ("Subject: s\nb\n", "b\n")]
    + [("Subject: s\n\na\fb\x85c\x00\x1b\rd\n", "a\fb\x85c\x00\x1b\rd\n")],
)
def test_where_the_body_starts(message, text, body):
    assert message(text, "subject", "body") == ("s", body)


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        (b"=?UTF-8?Q?a_b?= \n =?iso-8859-1?b?6Q==?= c", "a bé c"),
        (b"=?utf-8?q?=C3?= =?utf-8?q?=A9?=", "é"),
        ("é \\u0041 =?utf-8*en?q?=C3=A9?=".encode(), "é \\u0041 é"),
        (b"caf\xe9", "café"),
        (b"=?x-unknown?q?caf=E9?=", "café"),
        (b"=?utf-8?b?a?=", "=?utf-8?b?a?="),
        (b"a\tb\n\tc", "a\tb\tc"),
    ],
)
def test_header_text(message, written, subject):
    assert message(b"Subject: " + written + b"\n\n", "subject") == subject


@pytest.mark.parametrize(
    ("declared", "codec", "text"),
    [
        ("ISO-2022-JP", "iso2022_jp", "すみません"),
        ("Shift_JIS", "shift_jis", "あいう"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ('"windows-1252"', "cp1252", "€"),
        ("windows-874", "cp874", "หมู"),
        ("Windows-31J", "cp932", "①ぶた"),
        ("ISO-8859-8-I", "iso8859_8", "חזיר"),
        ("X-UNKNOWN", "utf-8", "é"),
        ("us-ascii", "latin-1", "é"),
        ("hex", "utf-8", "é"),
        ("idna", "utf-8", "é"),
        ("us-ascii", "cp1252", "“é”"),
        ("iso-8859-1", "cp1252", "“hi”"),
        ("iso-8859-9", "cp1254", "“ğ”"),
        ("shift_jis", "cp932", "①髙い"),
        ("x-sjis", "cp932", "①髙い"),
        ("euc-jp", "euc_jp", "豚肉です"),
        ("gbk", "gb18030", "猪😀"),
        ("big5", "cp950", "豬€"),
        ("tis-620", "cp874", "“หมู”"),
        ("koi8-r (Cyrillic)", "koi8-r", "Привет"),
        ('(a (nested) comment) "koi8-r"(x); format=fixed', "koi8-r", "Привет"),
    ],
)
def test_charsets(message, declared, codec, text):
    head, raw = f"Content-Type: text/plain; charset={declared}\n".encode(), text.encode(codec)
    assert message(head + b"\n" + raw, "body") == text
    noisy = b"!\n".join(re.findall(b"....", base64.b64encode(raw)))
    assert message(head + b"Content-Transfer-Encoding: BASE64 \n\n" + noisy, "body") == text


def test_mime_text_and_attachments(message):
    enclosed = EmailMessage()
    enclosed.set_content("enclosed")
    enclosed.add_attachment(b"1", "application", "pdf", filename="inner.pdf")
    mail = EmailMessage()
    mail.set_content("café\n", cte="quoted-printable")
    mail.add_alternative("<p>café</p>", subtype="html")
    mail.add_attachment("not the body", filename="長い名前" * 12 + ".txt")
    mail.add_attachment(enclosed)
    mail.set_boundary("part")
    mail.get_payload(0).set_boundary("part-1")
    names = [("長い名前" * 12 + ".txt",), ("inner.pdf",)]
    assert message(bytes(mail), "body", "body_type", "attachments") == ("café\n", "text/plain", names)


@pytest.mark.parametrize(
    ("content_type", "expected"),
    [
        ("text/html", ("<b>x</b>", "text/html", [])),
        ("multipart/mixed; boundary=never", ("<b>x</b>", "text/plain", [])),
        ("image/png; name=é.png", ("", None, [("é.png",)])),
        ('image/png; name="=?utf-8?q?=C3=A9.png?="', ("", None, [("é.png",)])),
        ("(a) text/html (b)", ("<b>x</b>", "text/html", [])),
        ("image/png; name=scan(1).png", ("", None, [("scan(1).png",)])),
        ('image/png; name="a (1)" (made)', ("", None, [("a (1)",)])),
        ("image/png; name=\"_.png\"; name*=UTF-8''%E6%97%A5.png", ("", None, [("日.png",)])),
        ("nonsense", ("<b>x</b>", "text/plain", [])),
    ],
)
def test_bodies_that_are_not_plain_text(message, content_type, expected):
    assert (
        message(f"Content-Type: {content_type}\n\n<b>x</b>", "body", "body_type", "attachments") == expected
    )


@pytest.mark.parametrize("kind", ["mixed", "alternative"])
@pytest.mark.parametrize("other", ["text/plain\n\n \n", "text/calendar\n\nBEGIN:VCALENDAR"])
def test_html_is_the_body_beside_a_part_with_no_plain_text(message, kind, other):
    parts = f"--b\nContent-Type: {other}\n--b\nContent-Type: text/html\n\n<p>x\n--b--\n"
    data = f"Content-Type: multipart/{kind}; boundary=b\n\n{parts}"
    assert message(data, "body", "body_type") == ("<p>x", "text/html")


def multipart(kind, *parts):
    body = "".join(f"--{kind}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n{body}--{kind}--\n"


HTML, PLAIN, FOOTER = "Content-Type: text/html\n\n<p>x", "\nx", "\nLeave: <off@example.org>"
DIFF = "Content-Type: text/x-diff\nContent-Disposition: inline; filename=a.diff\n\n+a"
FOOTER_AS_HTML = "<pre>Leave: &lt;off@example.org&gt;</pre>"


# RFC 2046, 5.1.3 and 5.1.4: mixed parts are independent, and only alternatives say the same.
@pytest.mark.parametrize(
    ("parts", "body", "kind"),
    [
        ([HTML, FOOTER], f"<p>x\n{FOOTER_AS_HTML}", "html"),
        ([FOOTER, HTML], f"{FOOTER_AS_HTML}\n<p>x", "html"),
        ([multipart("related", HTML), FOOTER], f"<p>x\n{FOOTER_AS_HTML}", "html"),
        ([multipart("alternative", "\n ", HTML), FOOTER], f"<p>x\n{FOOTER_AS_HTML}", "html"),
        ([multipart("alternative", PLAIN, HTML), FOOTER], "x" + FOOTER, "plain"),
        ([multipart("alternative", PLAIN, multipart("related", HTML, FOOTER))], "x", "plain"),
        ([multipart("alternative", HTML, FOOTER)], f"<p>x\n{FOOTER_AS_HTML}", "html"),
        ([multipart("alternative", HTML, PLAIN)], "x", "plain"),
        ([multipart("alternative", PLAIN, HTML, FOOTER)], "x" + FOOTER, "plain"),
        ([HTML, DIFF], "<p>x\n<pre>+a</pre>", "html"),
        ([multipart("alternative", PLAIN, multipart("related", HTML, DIFF))], "x\n+a", "plain"),
        ([PLAIN, "Content-Type: text/html\n\n "], "x", "plain"),
        (["Content-Type: message/rfc822\n\nSubject: wrapped\n\nx", FOOTER], "x" + FOOTER, "plain"),
        ([PLAIN, "Content-Type: message/rfc822\n\nSubject: quoted\n\ny"], "x", "plain"),
    ],
)
def test_what_a_list_adds_does_not_displace_the_text(message, parts, body, kind):
    assert message(multipart("mixed", *parts), "body", "body_type") == (body, f"text/{kind}")


@pytest.mark.parametrize(
    ("encoded", "body"),
    [
        ("YQ==\nYmM=\nZGVm\n", "abcdef"),
        ("YQ==YmM=ZA", "abcd"),
        ("\nYWJj\n\nZGVm\n", "abcdef"),
        ("YW Jj\nZG.Vm\n", "abcdef"),
        ("YWJj\n\n-- \nlist\n", "abc\n-- \nlist\n"),
        ("YWJj\n____\nlist\n", "abc\n____\nlist\n"),
        ("YQ==\nTo leave, write.\n", "a\nTo leave, write.\n"),
    ],
)
def test_base64_is_read_to_its_end_and_no_further(message, encoded, body):
    assert message(f"Subject: s\nContent-Transfer-Encoding: base64\n\n{encoded}", "body") == body


def test_base64_in_padded_pieces_gives_back_any_text(message):
    chance = random.Random(5)
    for _ in range(200):
        pieces = ["".join(chance.choices("aé~? \n", k=chance.randrange(90))) for _ in range(4)]
        encoded = b"".join(base64.encodebytes(piece.encode()) for piece in pieces)
        assert message(b"Subject: s\nContent-Transfer-Encoding: base64\n\n" + encoded, "body") == "".join(
            pieces
        )


@pytest.mark.parametrize("written", ["base64 ", "\n\tbase64", "Base64 (of text)", '"base64"', "base64;"])
def test_a_transfer_encoding_however_it_is_written(message, written):
    part = f"Content-Type: text/plain\nContent-Transfer-Encoding: {written}\n\ncGln"
    assert message(part, "body") == "pig"
    assert message(f"Content-Type: multipart/mixed; boundary=b\n\n--b\n{part}\n--b--\n", "body") == "pig"


@pytest.mark.parametrize(
    ("written", "address", "name"),
    [
        ("Doe, Jo <jo@example.org>", "jo@example.org", "Doe, Jo"),
        ("=?utf-8?q?Do=C3=AB,_Jo_(x)?= <jo@example.org>", "jo@example.org", "Doë, Jo (x)"),
        ("Jo [Acme] <jo@example.org>", "jo@example.org", "Jo [Acme]"),
        ("old@example.org <jo@example.org>", "jo@example.org", "old@example.org"),
        ('"Jo <a@b>, c@d <e>" <jo@example.org>', "jo@example.org", "Jo <a@b>, c@d <e>"),
        ("jo at example.org (Jo Doe)", "jo@example.org", "Jo Doe"),
        ("jo@example.org, Al <al@example.org>", "jo@example.org", None),
        ("root", "root", None),
    ],
)
def test_the_sender_however_it_is_written(message, written, address, name):
    assert message(f"From: {written}\n\n", "sender_address", "sender_name") == (address, name)


def test_a_recipients_name_is_no_recipient(message):
    to = "root, a@x <a@x>, Bo [Acme] <b@x>, =?utf-8?q?Doe,_Jo?= <c@x>, Team: d@x, <e@x>;"
    people = [("root", None), ("a@x", "a@x"), ("b@x", "Bo [Acme]"), ("c@x", "Doe, Jo")]
    people += [("d@x", None), ("e@x", None)]
    assert message(f"To: {to}\n\n", "recipients") == [(*each, "to") for each in people]


@pytest.mark.parametrize(
    "written",
    [
        "<1@x> <2@x>",
        "<1@x>; from <jo@x> on Monday",
        "(from <jo@x>) <1@x>",
        'Message from Jo <jo@x>\n of "Mon, 5 Apr 1993 10:20:30 PDT." <1@x>',
    ],
)
def test_in_reply_to_is_the_id_and_not_its_author(message, written):
    assert message(f"Subject: s\nIn-Reply-To: {written}\n\n", "in_reply_to") == "1@x"


@pytest.mark.parametrize(
    ("parameter", "boundary"), [('="<<1>>"', "<<1>>"), ("*0=a; boundary*1=b", "ab"), ('="b" (made)', "b")]
)
def test_odd_boundaries(message, parameter, boundary):
    parts = f"--{boundary}\n\none\n--{boundary}\n\ntwo\n--{boundary}--\n"
    assert message(f"Content-Type: multipart/mixed; boundary{parameter}\n\n{parts}", "body") == "one\ntwo"


def test_no_damage_costs_a_message(read):
    mail = EmailMessage()
    mail["To"], mail["Date"], mail["From"] = "É <a@x>, b@x", "5 Jan 2013 10:00 +0100", "Ж <c@x>"
    mail.set_content("café\n", cte="base64")
    mail.add_attachment(b"1", "application", "pdf", filename="é" * 40)
    mail.set_boundary("part")
    chance, box = random.Random(3), b""
    for _ in range(1500):
        damaged = bytearray(bytes(mail))
        for _ in range(6):
            damaged[chance.randrange(len(damaged))] = chance.choice(b"\0\n\r\xff\xc3 \"'(<*=?;:%0")
        box += SEPARATOR + b"Subject: s\n" + damaged + b"\n\n"
    box += SEPARATOR + b"To: " + b"(" * 5000 + b"\n" + b"Content-Type: message/rfc822\n\n" * 2000
    box += b"\n" + SEPARATOR + b"Content-Type: multipart/mixed; boundary*=a; boundary*0=b\n\n--a\n"
    assert len(read("mail", box)) == 1502


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("Mon, 5 Apr 1993 10:20:30 GMT", "1993-04-05 10:20:30"),
        ("5 Apr 49 10:20:30 UT", "2049-04-05 10:20:30"),
        ("5 Apr 50 10:20:30 UTC", "1950-04-05 10:20:30"),
        ("5 Apr 103 10:20:30 -0000", "2003-04-05 10:20:30"),
        ("Monday, 5 Apr 1993 9:20 mst", "1993-04-05 16:20:00"),
        ("5 Apr 93 10:20:30", None),
        ("5 Apr 93 10:20:30 West Pacific Standard Time", None),
        ("5 Apr 93 10:20:30 GMT Standard Time", "1993-04-05 10:20:30"),
        ("5 Apr 93 10:20:30 (GMT+01:00)", "1993-04-05 09:20:30"),
        *(
            (f"5 Apr 93 10:20:30 {zone}", None)
            for zone in ("BST", "IST", "AST", "A", "XYZ", "0200", "EST5EDT", "(IST)", "Eastern Standard Time")
        ),
        *((f"5 Apr 93 10:20:30 {zone}", "1993-04-05 01:20:30") for zone in ("JST", "(JST)", "JST-9")),
        *((f"5 Apr 93 10:20:30 {zone}", "1993-04-05 08:20:30") for zone in ("MESZ", "MET DST", "BST +0200")),
        ("Mon Apr  5 10:20:30 MET DST 1993", "1993-04-05 08:20:30"),
        ("5 Apr 93 10:20:30 +02", "1993-04-05 08:20:30"),
        ("5 Apr 93 10:20:30 -530", "1993-04-05 15:50:30"),
        *((f"5 Apr 93 10:20:30{zone}", "1993-04-05 15:20:30") for zone in (" +-0500", " - 0500", ", -0500")),
        ("31 Dec 9999 23:00:00 -0500", None),
        ("5 Apr 93 10:20:30 GMT+12", "1993-04-04 22:20:30"),
        ("5 Apr 93 10:20:30 EDT(-0400)", "1993-04-05 14:20:30"),
        ("5 Apr 93 10:20:30 EDT (Thu)", "1993-04-05 14:20:30"),
        ("5 Apr 93 10:20:30 +3000", "1993-04-04 04:20:30"),
        ("Fri, 21 Nov 1997 09(comment):   55  :  06 -0600", "1997-11-21 15:55:06"),
        ("Mon Apr  5 10:20:30 PDT 1993", "1993-04-05 17:20:30"),
        ("Mon Apr  5 10:20:30 1993 +0100", "1993-04-05 09:20:30"),
        ("April 5, 1993 12:20 AM GMT", "1993-04-05 00:20:00"),
        ("1993-04-05T10:20:30.5-03:30", "1993-04-05 13:50:30"),
        *(
            (unreadable, None)
            for unreadable in ("30 Feb 93 10:20 GMT", "5 Apr 93 25:00", "4/5/93", "dog", "")
        ),
    ],
)
def test_dates(message, written, utc):
    assert message(f"Date: {written}\n\n", "sent") == (utc and datetime.fromisoformat(utc + "Z"))


def test_dates_that_the_standard_library_writes():
    chance = random.Random(7)
    for _ in range(500):
        seconds = chance.randint(-(10**9), 4 * 10**9)
        moment = datetime.fromtimestamp(seconds, timezone(timedelta(minutes=chance.randint(-1439, 1439))))
        assert dates.to_millis(format_datetime(moment), pytest.fail) == seconds * 1000


PLACES = """
    Asia/Tokyo Asia/Seoul Asia/Hong_Kong Asia/Karachi Asia/Jakarta Europe/Berlin Europe/Athens Europe/Lisbon
    Europe/Moscow Africa/Lagos Africa/Nairobi Africa/Maputo Africa/Johannesburg Australia/Sydney
    Australia/Adelaide Australia/Perth Pacific/Auckland Pacific/Honolulu America/Anchorage America/St_Johns
"""


@pytest.mark.parametrize("place", PLACES.split())
def test_zone_names_agree_with_the_tz_database(place):
    for year in range(1995, 2025):
        for month in (1, 7):
            moment = datetime(year, month, 15, tzinfo=ZoneInfo(place))
            assert dates.to_millis(f"{moment:%d %b %Y %H:%M %Z}", pytest.fail) == moment.timestamp() * 1000


def test_a_doubtful_date_gives_a_warning():
    warnings = []
    for written in ("5 Apr 93 10:20 IST", "5 Apr 93 10:20", "dog"):
        dates.to_millis(written, warnings.append)
    assert warnings == [
        "date with an ambiguous or unknown zone",
        "date with no zone; give one with an option such as 'zone=UTC'",
        "unreadable date",
    ]


@pytest.mark.parametrize(
    "separator",
    [
        SEPARATOR,
        b"From a@example.org  Wed Nov 01 09:00:00 2017\r\n",
        b"From a at example.org  Wed Nov  1 09:00:00 2017\n",
        b"From 15@xxx Wed Nov 01 09:00:00 +0000 2017\n",
        b"From \n",
        SEPARATOR * 2,
        SEPARATOR + b">" + SEPARATOR,
    ],
)
def test_mbox_separators(read, separator):
    body = b"a\n\nFrom here on, text.\n\n" + SEPARATOR + b"is quoted here.\n"
    rows = read("mail", (separator + b"Subject: s\n\n" + body + b"\n") * 3, columns="position,body")
    assert rows == [{"position": position, "body": body.decode()} for position in (1, 2, 3)]


@pytest.mark.parametrize(
    "other",
    [b"", b"\r", b"MAILER-DAEMON", b"- Thu, 05 Jan 2012 10:00:00 GMT", b"a@example.org 2012-01-05 10:00:00"],
)
def test_an_mbox_that_two_programs_wrote_to(read, other):
    body = b"a\n\nFrom Bob:\nNote: text\n\nFrom 10:00:00 to 11:00:00\nAgenda: text\n"
    data = b"".join(each + b"Subject: s\n\n" + body + b"\n" for each in (SEPARATOR, b"From %b\n" % other))
    assert read("mail", data * 2, columns="body") == [{"body": body.decode()}] * 4


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_bare_separators_need_no_empty_line(read, end):
    body = b"a\n\nFrom Bob:\nNote: text\n"
    data = (b"From \nSubject: s\n\n" + body).replace(b"\n", end) * 3
    assert read("mail", data, columns="body") == [{"body": body.decode()}] * 3


def test_a_patch_starts_a_message_only_in_a_file_of_patches(read):
    patch = b"From %040d Mon Sep 17 00:00:00 2001\nSubject: patch\n\ndiff\n" % 7
    pasted = read("mail", (SEPARATOR + b"Subject: s\n\nMy fix:\n\n" + patch + b"\n") * 2)
    assert [row["body"].encode() for row in pasted] == [b"My fix:\n\n" + patch] * 2
    assert [row["subject"] for row in read("mail", (patch + b"\n") * 2)] == ["patch"] * 2


def test_a_content_length_counts_only_where_it_is_exact(read):
    def bodies(body, length):
        one = SEPARATOR + b"Subject: s\nContent-Length: %d\n\n%b\n" % (length, body)
        return [row["body"].encode() for row in read("mail", one * 3)]

    forwarded = b"See:\n\n" + (SEPARATOR + b"Subject: t\n\nx\n") * 2
    assert bodies(forwarded, len(forwarded)) == [forwarded] * 3
    for wrong in (0, 5, 50, 10**9):
        assert bodies(b"x\n", wrong) == [b"x\n"] * 3


@pytest.mark.parametrize(
    ("quoting", "body"),
    [("mboxrd", "From a\n>From b\n"), ("mboxo", "From a\n>>From b\n"), ("none", ">From a\n>>From b\n")],
)
def test_mbox_quoting(message, quoting, body):
    assert message(SEPARATOR + b"Subject: s\n\n>From a\n>>From b\n\n", "body", quoting=quoting) == body


def test_joined_mboxes_that_each_start_with_a_bom(read):
    box = b"\xef\xbb\xbf" + SEPARATOR + b"Subject: a\n\nx\n\n"
    assert [row["body"] for row in read("mail", box * 2)] == ["x\n", "x\n"]


def test_mboxrd_gives_back_any_body(read):
    chance = random.Random(9)
    lines = [b"\n", b"text\n", SEPARATOR, b">" + SEPARATOR, b">>From x\n", b"Subject: t\n", b"> From y\n"]
    bodies = [b"".join(chance.choices(lines, k=chance.randint(0, 8))) for _ in range(300)]
    quoted = (re.sub(rb"(?m)^(>*From )", rb">\1", body) for body in bodies)
    rows = read("mail", b"".join(SEPARATOR + b"Subject: s\n\n" + body + b"\n" for body in quoted))
    assert [row["body"].encode() for row in rows] == bodies


def test_an_mbox_is_held_a_message_at_a_time():
    lines = (line for _ in range(5000) for line in (b"Subject: s\n", b"\n", b"x" * 4000 + b"\n", SEPARATOR))
    tracemalloc.start()
    total = sum(len(raw) for _, raw in mbox.messages(SEPARATOR, lines, "mboxrd", pytest.fail))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (total > 20_000_000, peak < 200_000) == (True, True)


def test_a_file_of_one_message_is_never_split(message):
    body = b"a\n\n" + SEPARATOR + b"Subject: enclosed\n>From b\n"
    assert message(b"From  : j@x\n\n" + body, "sender", "body") == ("j@x", body.decode())
    assert message(SEPARATOR + b"From: j@x\n\n" + body, "body", path="/m/a.EML") == body.decode()


def test_maildir_and_its_archive(read, tmp_path):
    box = mailbox.Maildir(tmp_path / "Maildir")
    box.add(b"Subject: new\n\n")
    seen = mailbox.MaildirMessage(b"Subject: sent\n\n")
    seen.set_subdir("cur")
    seen.set_flags("S")
    box.add_folder("Sent").add(seen)
    (tmp_path / "Maildir/tmp/1700000000.M1P1.host").write_text("Subject: unfinished")
    (tmp_path / "Maildir/dovecot-uidlist").write_text("3 V1 N2\n")
    with tarfile.open(tmp_path / "mail.tgz", "w:gz") as archive:
        archive.add(tmp_path / "Maildir", "Maildir")
    for path in ("Maildir", "mail.tgz"):
        assert sorted(row["subject"] for row in read("mail", tmp_path / path)) == ["new", "sent"]


@pytest.mark.parametrize("data", [b"a,b\n1,2\n", b'{"from":1}\n', b"Note: read me\n\n", b"\x89PNG\r\n"])
def test_other_files_are_not_messages(read, data):
    with pytest.raises(BadRecord, match=r"^x, line 1: this is not a mail message"):
        read("mail", data, path="x")
    assert read("mail", data, bad_records="skip", max_bad_percent=100) == []


def test_mail_is_read_under_the_name_of_a_servers_file(message):
    for path in ("/m/subscriptions", "/m/dovecot-2017.mbox"):
        assert message(SEPARATOR + b"Subject: s\n\n", "subject", path=path) == "s"


def test_an_mbox_with_cr_line_ends_is_refused(read):
    with pytest.raises(BadRecord, match="end in CR alone"):
        read("mail", (SEPARATOR + b"Subject: s\n\n").replace(b"\n", b"\r"))


def test_an_unknown_quoting(read):
    with pytest.raises(StreamError, match="quoting is 'rd', but must be one of mboxrd, mboxo, none"):
        read("mail", SEPARATOR, quoting="rd")


def test_a_truncated_archive_fails(read):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        member = tarfile.TarInfo("1")
        member.size = 2012
        archive.addfile(member, io.BytesIO(b"Subject: s\n\n" + b"x" * 2000))
    with pytest.raises(BadRecord, match="truncated"):
        read("mail", data.getvalue()[:1500], path="mail.tar")


def test_the_zone_option_applies_only_to_a_date_that_names_none(message):
    def hour(written, zone):
        return message(f"Date: 5 Apr 93 {written}\n\n", "sent", zone=zone).astimezone(UTC).hour

    assert [hour("10:00", zone) for zone in ("UTC", "-0500", "+02:00", "jst")] == [10, 15, 8, 1]
    assert hour("10:00 +0100", "-0500") == 9
    with pytest.raises(StreamError, match="zone is 'IST', but must be an offset"):
        hour("10:00", "IST")


@pytest.mark.parametrize(
    ("body", "quoting", "wanted", "warns"),
    [
        (b">From a\n", "", b"From a\n", False),
        (b">>From a\n", "", b">From a\n", True),
        (b">>From a\n", "mboxrd", b">From a\n", False),
        (b">>From a\nFrom b\n", "", b">>From a\nFrom b\n", False),
    ],
)
def test_a_guess_at_the_quoting_gives_a_warning(body, quoting, wanted, warns):
    warnings = []
    ((_, found),) = mbox.messages(SEPARATOR, io.BytesIO(b"To: a\n\n" + body), quoting, warnings.append)
    assert (found, len(warnings)) == (b"To: a\n\n" + wanted, warns)


@pytest.mark.parametrize(
    "separator",
    [b"From -1234567890123", b"From jo Mi Nov  1 09:00:00 2017", b"From root Wed, 1 Nov 2017 09:00:00 +0000"],
)
def test_separators_of_other_programs_split_and_prose_does_not(read, separator):
    body = "x\n\nFrom here on\nNote: one\n\nFrom 09:00:00 to 10:00:00 in 2017\nNote: two\n"
    other = separator + f"\nSubject: s\n\n{body}\n".encode()
    for first in (b"", SEPARATOR + f"Subject: s\n\n{body}\n".encode()):
        assert [row["body"] for row in read("mail", first + other * 2)] == [body] * (3 if first else 2)


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("koi8-r", "koi8_r", "Привет"),
        ("win-1251", "cp1251", "Привет"),
        ("iso-2022-jp", "iso2022_jp", "日本"),
        ("windows-936", "gbk", "日本"),
        ("cp-850", "cp850", "café"),
        ("iso-8859-6-i", "iso8859_6", "سلام"),
    ],
)
def test_headers_and_bodies_in_a_charset_however_it_is_declared(message, charset, codec, text):
    part = f"Content-Type: text/plain; charset={charset}\n\n{text}"
    forms = [
        part,
        part.replace(";", ""),
        f'Content-Type: multipart/mixed\n boundary="b"\n\n--b\n{part}\n--b--',
    ]
    for form in forms:
        assert message(f"Subject: {text}\n{form}".encode(codec), "subject", "body") == (text, text)
    page = f'<meta http-equiv="Content-Type" content="text/html; charset={charset}">{text}'
    assert message(f"Content-Type: text/html\n\n{page}".encode(codec), "body") == page


def test_an_enclosed_message_in_base64(message):
    enclosed = EmailMessage()
    enclosed.set_content("café\n")
    enclosed.add_attachment(b"1", "application", "pdf", filename="a.pdf")
    fields = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    data = fields + base64.encodebytes(bytes(enclosed).replace(b"\n", b"\r\n"))
    assert message(data, "body", "attachments") == ("café\n", [("a.pdf",)])


def test_a_style_sheet_is_not_text(message):
    parts = "--b\nContent-Type: text/html\n\n<p>hi\n--b\nContent-Type: text/css\n\np{}\n--b--\n"
    assert message(f"Content-Type: multipart/related; boundary=b\n\n{parts}", "body") == "<p>hi"


@pytest.mark.parametrize("stray", [b"Xy\n", b"\n", b"\r\n", b" folded\n", b"\0\0\n" * 30, b"\nXy\n"])
@pytest.mark.parametrize("separator", [SEPARATOR, b"From \n", b"From - Thu, 05 Jan 2012 10:00:00 GMT\n"])
@pytest.mark.parametrize("damaged", range(3))
def test_stray_lines_before_the_headers_merge_no_messages(read, separator, stray, damaged):
    data = b"".join(separator + stray * (n == damaged) + b"Subject: %d\n\ntext\n\n" % n for n in range(3))
    rows = read("mail", data, columns="subject,body")
    assert rows == [{"subject": str(n), "body": "text\n"} for n in range(3)]


def test_headers_far_from_their_separator_are_refused(read):
    one = SEPARATOR + b"%bSubject: s\n\ntext\n\n"
    with pytest.raises(BadRecord, match=r"line 6: this is not a mail message.*'Words'"):
        read("mail", one % b"" + one % b"Words\n\n")


@pytest.mark.parametrize(
    ("written", "address", "name"),
    [
        ("=?unknown-8bit?q?=22Z=C3=B6e=22_=3Cz=40example=2Eorg=3E?=", "z@example.org", "Zöe"),
        ("=?utf-8?q?Doe,_Jo_<jo@ex?=\n =?utf-8?q?ample.org>?=", "jo@example.org", "Doe, Jo"),
        ("=?utf-8?b?Sm8gPGpvQGV4YW1wbGUub3JnPg==?=", "jo@example.org", "Jo"),
        ("Jo <=?utf-8?q?j=C3=B6?=@example.org>", "jö@example.org", "Jo"),
        ("=?utf-8?q?J=C3=B6_Doe?=", None, "Jö Doe"),
        ("=?utf-8?q?Al_<al@example.org>?= <jo@example.org>", "jo@example.org", "Al <al@example.org>"),
    ],
)
def test_an_encoded_word_is_never_the_address(message, written, address, name):
    data = f"From: {written}\nTo: a@example.org, {written}\n\n"
    assert message(data, "sender_address", "sender_name") == (address, name)
    assert message(data, "recipients") == [("a@example.org", None, "to"), (address, name, "to")]


def test_plain_mailboxes_are_read_as_the_parser_reads_them(monkeypatch):
    chance = random.Random(2)
    names = [
        "",
        "Jo",
        "Jo O'Doe-Smith",
        "Doe, Jo",
        "J. Doe",
        "Zoë 李",
        "a at b",
        "a  b",
        "=?utf-8?q?=C3=A9?=",
    ]
    addresses = ["a@b", "a.b+c@d-e.org", "é_1@b.c", "a..b@c", "a@b.", "a"]
    forms = ["{1}", "<{1}>", "{0} <{1}>", '"{0}" <{1}>', "{1} ({0})", "{0} {1}"]
    mailboxes = [form.format(name, address) for form in forms for name in names for address in addresses]
    fields = mailboxes + [", ".join(chance.choices(mailboxes, k=2)) for _ in range(500)]

    def read_all():
        headers.sender.cache_clear()
        headers.addresses.cache_clear()
        return [(field, headers.sender(field), headers.addresses(field)) for field in fields]

    assert sum(map(bool, map(headers._plain_mailbox, mailboxes))) > 50
    quickly = read_all()
    monkeypatch.setattr(headers, "_plain_mailbox", lambda _: None)
    assert quickly == read_all()
