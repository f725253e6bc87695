"""What `@loader` and `@storer` record about a function, and the options that a script gives to it."""

from __future__ import annotations

from types import SimpleNamespace

from pigkit.options import Signature, typed_options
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
        signature = Signature(getattr(self.function, "__wrapped__", self.function), skip=1)
        try:
            options = typed_options(signature, {name: str(value) for name, value in given.items()})
            signature.check_given(options)
        except ValueError as error:
            is_unknown = given.keys() - signature.names
            raise StreamError(f"{error}{other_options if is_unknown else ''}") from None
        from_python = {name: value for name, value in given.items() if not isinstance(value, str)}
        return {**signature.defaults, **options, **from_python}
