"""What `@loader` and `@storer` record about a function, and the options that a script gives to it."""

from __future__ import annotations

from types import SimpleNamespace

from pigkit.options import Signature, parse_options
from pigkit.streams.errors import StreamError
from pigkit.type_names import Any, Callable, Iterable, Mapping

Options = dict[str, Any]
Function = Callable[..., Iterable[Any]]


class Definition:
    """A decorated function. Calling it calls the function, so that one can build on another."""

    def __init__(self, function: Function, **traits: Any) -> None:
        self.traits = SimpleNamespace(**traits)  # the arguments of its decorator
        self.function = function
        self.__doc__ = function.__doc__

    def __call__(self, *args: Any, **options: Any) -> Iterable[Any]:
        return self.function(*args, **options)

    def bind(self, given: Mapping[str, Any], other_options: str = "") -> Options:
        """Every option's value, with text brought to the type of the option's default."""
        function = getattr(self.function, "__wrapped__", self.function)
        signature = Signature(function, skip=1)
        try:
            options = parse_options(function, [f"{name}={value}" for name, value in given.items()], skip=1)
        except ValueError as error:
            is_unknown = given.keys() - signature.names
            raise StreamError(f"{error}{other_options if is_unknown else ''}") from None
        for name in signature.names:
            if name not in options and name not in signature.defaults:
                raise StreamError(f"the option '{name}=...' is needed")
        from_python = {name: value for name, value in given.items() if not isinstance(value, str)}
        return {**signature.defaults, **options, **from_python}
