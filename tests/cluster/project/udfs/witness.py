import os

from pigkit import outputSchema


@outputSchema("chararray")
def shout(text: str) -> str:
    return f"{text.upper()}!"


@outputSchema("chararray")
def user() -> str:
    """Whom YARN runs the container for."""
    return os.environ["USER"]
