"""Sends Pig the functions of a program or a notebook, which no file holds."""

import functools
import hashlib
import io
import linecache
import marshal
import pickle
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import cloudpickle

from pigkit.function.declaration import UNKNOWN, declaration_of
from pigkit.function.decorators import outputSchema
from pigunit_py.errors import PigkitError

_SOURCE = """\
import linecache, pickle, sys
if sys.version_info[:2] != {version!r}:
    raise RuntimeError("a function with no file runs only on the version of Python that defined it")
sys.path += [each for each in {path!r} if each not in sys.path]
with open({pickled!r}, "rb") as _file:
    _reader = pickle.Unpickler(_file)
    _functions, (_classes, _sources) = _reader.load(), _reader.load()
linecache.cache.update(_sources)
vars(sys.modules["__main__"]).update(_classes)
globals().update(_functions)
"""
_Cached: Any = type(functools.cache(len))


def is_function(value: object) -> bool:
    is_decorated_class = isinstance(value, type) and bool(declaration_of(value))
    return isinstance(value, FunctionType | _Cached) or is_decorated_class


def write(functions: Mapping[str, Any], scratch: Path) -> Path:
    """A file to REGISTER, which has each function with the present values of the variables that it uses."""
    data = io.BytesIO()
    pickler = _Pickler(data)
    try:
        pickler.dump({name: _declared(name, function) for name, function in functions.items()})
    except (TypeError, pickle.PicklingError) as error:
        raise PigkitError(
            f"Cannot send {', '.join(functions)} to Pig: {error}. Make such an object inside the function."
        ) from None
    pickler.dump((dict(pickler.classes), dict(pickler.sources)))
    folder = scratch / hashlib.sha256(data.getbuffer()).hexdigest()[:16]  # a large model is kept only once
    folder.mkdir(exist_ok=True)
    (pickled := folder / "functions.pickle").write_bytes(data.getbuffer())
    path = [str(Path(each).absolute()) for each in sys.path]
    source = _SOURCE.format(version=sys.version_info[:2], path=path, pickled=str(pickled))
    (file := folder / "functions.py").write_text(source, encoding="utf-8")
    return file


def _declared(name: str, function: Any) -> Any:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise PigkitError(f"Pig cannot call a function named {name!r}. Name it: functions={{'name': ...}}.")
    if not is_function(function):
        raise PigkitError(f"{name} is neither a def, a lambda, nor a class with one of pigkit's decorators.")
    function = function if declaration_of(function) else outputSchema(UNKNOWN)(function)
    function.pigkit.read_hints()  # here, where the names in them mean something
    return function


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the program's own classes. An aggregate's state is pickled with just their names."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.classes: dict[str, type] = {}
        self.sources: dict[str, Any] = {}  # for tracebacks, since a notebook's cell is in no file

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # cloudpickle would drop the file's name, which tracebacks need
            lines = linecache.getlines(file := value.co_filename)
            self.sources[file] = (0, None, lines, file)
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, _Cached) and value.__module__ == "__main__":  # it would be sent by name alone
            return functools.lru_cache(**value.cache_parameters()), (value.__wrapped__,)
        if isinstance(value, type) and value.__module__ == "__main__":
            # A class that was defined again, as `slots=True` does, may lead to its earlier self.
            name = value.__name__
            if name not in self.classes or getattr(sys.modules["__main__"], name, None) is value:
                self.classes[name] = value
        return super().reducer_override(value)
