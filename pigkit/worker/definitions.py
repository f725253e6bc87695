"""Finds the loader or storer that a script names."""

from __future__ import annotations

from pigkit.options import split_options
from pigkit.streams.errors import StreamError
from pigkit.type_names import Any
from pigkit.worker.files import run_file


def find_definition(job: dict[str, Any], kind: type[Any]) -> tuple[Any, dict[str, str]]:
    """The loader or storer that the script names, and the options that it gives."""
    module = run_file(job)
    found = {name: value for name, value in vars(module).items() if isinstance(value, kind)}
    own = [name for name, value in found.items() if value.function.__module__ == module.__name__]
    names, options = own or list(found), job["arguments"]
    if options and "=" not in options[0]:
        names, options = options[:1], options[1:]
    if len(names) == 1 and names[0] in found:
        try:
            return found[names[0]], split_options(options)
        except ValueError as error:
            raise StreamError(str(error)) from None
    role = kind.__name__.lower()
    if not found:
        raise StreamError(f"the file has no function marked with @{role}(...)")
    raise StreamError(f"the second argument names a {role} ({', '.join(found)}), or is an option, name=value")
