"""Finds the other files that a script's text and parameters come from."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pigunit_py.script.scan import PARAMETER_NAME, REFERENCE, Script

_SETTING = re.compile(rf"^[ \t]*({PARAMETER_NAME})[ \t]*=[ \t]*(.*?)[ \t\r]*$", re.MULTILINE)


@dataclass(frozen=True)
class Sources:
    scripts: list[Script]  # the main one, then each that it reaches with IMPORT, `run` or `exec`
    is_complete: bool  # false if there is more that only Pig can find


def follow(script: Script, folders: Sequence[Path], params: Mapping[str, str]) -> Sources:
    """Relative names are found in the first of `folders` that has them."""
    scripts = [script]
    is_complete = not script.is_python  # which can put any text together as it runs
    for each in scripts:  # grows as files are found
        for named in each.paths():
            if named.use == "param_file":
                is_complete = False
            elif named.use in ("import", "script"):
                name = substituted(named.token.value, params)
                path = next(filter(os.path.isfile, (folder / name for folder in folders)), None)
                if path is None:
                    is_complete = False
                elif not any(seen.path and os.path.samefile(seen.path, path) for seen in scripts):
                    scripts.append(Script.read(path))
    return Sources(scripts, is_complete)


def substituted(text: str, params: Mapping[str, str]) -> str:
    """The text with the known parameters filled in."""
    return REFERENCE.sub(lambda found: params.get(found[1] or found[2], found[0]), text)


def in_param_files(files: Iterable[Path]) -> dict[str, str]:
    """The parameters that the files set, with their values as written. Pig reports a missing file."""
    texts = [file.read_bytes().decode(errors="replace") for file in files if file.is_file()]
    return dict(_SETTING.findall("\n".join(texts)))


def is_set(name: str, script: Script, param_files: Iterable[Path]) -> bool:
    """Whether the script or a parameter file gives the parameter a value."""
    return name in in_param_files(param_files) or any(each.name == name for each in script.declarations())
