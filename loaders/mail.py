"""Mail and news: files of one message, folders of them, Maildir and mbox. A row for each message.

    messages = LOAD '$INPUT' USING org.pigkit.Loader('loaders/mail.py');

'quoting=mboxo' or 'quoting=none' reads an mbox that is not mboxrd. 'zone=UTC' or 'zone=-0500' is the zone of
dates that name none. docs/reference/mail.md lists the columns.
"""

from collections.abc import Iterator
from typing import Any

from pigkit import loader
from pigkit.layout import schema_of
from pigkit.library.mail import messages
from pigkit.streams import Source


@loader(schema_of(messages.COLUMNS), split=False, dot_folders=True)
def load(source: Source, quoting: str = "", zone: str = "") -> Iterator[dict[str, Any]]:
    yield from messages.read(source, quoting, zone)


if __name__ == "__main__":
    load.main()
