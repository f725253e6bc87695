"""Downloads files from a Maven repository: Maven Central, or the user's mirror."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes, urlsplit

import requests
from jgo.constants import MAVEN_CENTRAL_URL
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from pigunit_py import settings
from pigunit_py.errors import PigkitError

_SECONDS_OF_SILENCE = 120
_RETRY = Retry(
    total=3,
    connect=1,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.5,
    respect_retry_after_header=False,  # it may ask for hours
    raise_on_status=False,
)
_CREDENTIALS = "Check the name and password, in PIGKIT_MAVEN_MIRROR as name:password@ or in ~/.netrc."
# People paste a password as it is, so it may hold /, ?, # or @, at which a parser of URLs would stop.
_WEB_URL = re.compile(r"(https?://)(?:([^/:]*:.*|[^/]*)@)?(.+)", re.IGNORECASE | re.DOTALL)


class NotFoundError(PigkitError):
    pass


class Repository:
    """Keeps the password apart from the address, so that no message can hold it."""

    def __init__(self) -> None:
        mirror = settings.text("PIGKIT_MAVEN_MIRROR")
        self._advice = (
            "Check PIGKIT_MAVEN_MIRROR."
            if mirror
            else "Behind a firewall, set PIGKIT_MAVEN_MIRROR to the URL of a Maven repository."
        )
        self.url, self._auth = _split(mirror or MAVEN_CENTRAL_URL)

    def download(self, path: str, target: Path) -> None:
        url = f"{self.url}/{path}"
        try:
            (self._copy if url.startswith("file:") else self._get)(url, target)
        except (OSError, ValueError) as error:
            raise PigkitError(f"{url}: {_root_cause(error)}.\n{self._advice}") from None

    def _copy(self, url: str, target: Path) -> None:
        file = Path(unquote(urlsplit(url).path))
        if not file.exists():
            raise NotFoundError(f"there is no file {file}.")
        shutil.copyfile(file, target)

    def _get(self, url: str, target: Path) -> None:
        with requests.Session() as session, target.open("wb") as file:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
            with session.get(url, auth=self._auth, stream=True, timeout=_SECONDS_OF_SILENCE) as response:
                self._require_success(url, response)
                file.writelines(response.iter_content(1 << 16))

    def _require_success(self, url: str, response: requests.Response) -> None:
        status = response.status_code
        answer = f"{url} answered {status} {response.reason}"
        if status == 404:
            raise NotFoundError(f"{answer}.")
        if status in (401, 403) and settings.text("PIGKIT_MAVEN_MIRROR"):
            raise PigkitError(f"{answer}.\n{_CREDENTIALS}")
        if status in _RETRY.status_forcelist:
            raise PigkitError(f"{answer}, also when asked again.\nThe server is busy or down: try later.")
        if status != 200:
            raise PigkitError(f"{answer}.\n{self._advice}")


def _split(url: str) -> tuple[str, tuple[str, str] | None]:
    """The address without its `name:password@`, and the pair of name and password."""
    if url.startswith(("file:///", "file://localhost/")):
        return url.rstrip("/"), None
    parts = _WEB_URL.fullmatch(url)
    if not parts:
        raise PigkitError("PIGKIT_MAVEN_MIRROR must start with https://, http:// or file:///.")
    scheme, credentials, address = parts.groups()
    if credentials is None:
        return scheme + address.rstrip("/"), None
    if re.search(r"@.*/", credentials):
        raise PigkitError(
            "PIGKIT_MAVEN_MIRROR holds several @, and it is unclear which ends the password. "
            "Write the others as %40."
        )
    # requests sends them as Latin-1, so this way the server gets the bytes of their UTF-8.
    name, _, password = (unquote_to_bytes(each).decode("latin-1") for each in credentials.partition(":"))
    return scheme + address.rstrip("/"), (name, password)


def _root_cause(error: BaseException) -> str:
    """Such as "Connection refused". The errors around it quote URLs, and a proxy's may hold a password."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or type(error).__name__
