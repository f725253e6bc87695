"""Mail that Hadoop Streaming would change or lose if it were handed over as plain lines."""

import io
import json
import shutil
import tarfile

KEPT = [
    "no last line break",
    "bom.eml",
    "inner-cr.eml",
    "1357000000.1.host:2,S",
    "1357000001.1.host:2,S",
    "a",
    "b",
]
_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})


def message(name, body, fields=b""):
    return b"Message-ID: <%s@example.org>\nFrom: a@example.org\n%s\n%s" % (name, fields, body)


def write(folder, beside):
    shutil.copytree(beside, folder)
    utf16 = b"Content-Type: text/plain; charset=utf-16-be\nContent-Transfer-Encoding: binary\n"
    (folder / "no last line break").write_bytes(message(b"unended", "café".encode()))
    (folder / "bom.eml").write_bytes(b"\xef\xbb\xbf" + message(b"bom", b"unended too"))
    (folder / "inner-cr.eml").write_bytes(message(b"cr", "čaj\n".encode("utf-16-be"), utf16))
    (folder / "empty").touch()
    maildir = {
        "cur/1357000000.1.host:2,S": message(b"read", b"one\r\ntwo\r\n"),
        ".Sent/cur/1357000001.1.host:2,S": message(b"sent", b"tab\tand \\\n"),
        "dovecot.index": bytes(range(256)) * 2000,
    }
    for name, mode, members in [
        ("maildir.tar.gz", "w:gz", maildir),
        ("a.tar", "w", {"a": message(b"a", b"\r")}),
        ("b.tgz", "w:gz", {"b": message(b"b", b"")}),
    ]:
        with tarfile.open(folder / name, mode) as tar:
            for path, content in members.items():
                member = tarfile.TarInfo(path)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))


def as_lines(stored):
    """The JSON Lines of dedupe_mail.pig, as the sorted lines that the Streaming recipe must give."""
    rows = (json.loads(line).values() for line in stored)
    return sorted("\t".join(str(value or "").translate(_ESCAPES) for value in row) for row in rows)
