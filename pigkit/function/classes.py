"""Keeps a decorated class a class, though a call of it runs a function."""

from __future__ import absolute_import

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

_FUNCTION = "_pigkit_function"


class FunctionClass(type):
    """The type of such a class. A subclass is an ordinary class unless it has a decorator of its own."""

    def __call__(cls, *arguments, **keywords):
        # type: (*Any, **Any) -> Any
        function = vars(cls).get(_FUNCTION)
        if function is None:
            return type.__call__(cls, *arguments, **keywords)
        return function(*arguments, **keywords)

    @property
    def pigkit(cls):
        # type: () -> Any
        return vars(cls).get(_FUNCTION).pigkit  # type: ignore[union-attr]


def remade(cls):
    # type: (Any) -> Any
    """The class as a FunctionClass. With a subclass, `super(name, self)` would call the same method again."""
    if isinstance(cls, FunctionClass) and _FUNCTION not in vars(cls):
        return cls
    members = dict(vars(cls))
    slots = members.get("__slots__", ())
    for name in ["__dict__", "__weakref__"] + ([slots] if isinstance(slots, str) else list(slots)):
        members.pop(name, None)
    kind, bases = FunctionClass, cls.__bases__  # type: Any, Any
    if not isinstance(cls, type):  # Python 2's `class name:`
        bases += (object,)
    elif isinstance(cls, FunctionClass):
        return type(cls)(cls.__name__, (cls,), {"__doc__": cls.__doc__, "__module__": cls.__module__})
    elif type(cls) is not type:
        kind = type("FunctionClass", (FunctionClass, type(cls)), {})
    made = kind(cls.__name__, bases, members)
    for member in members.values():  # Python 3's bare `super()` finds its class in a cell
        method = getattr(member, "__func__", None) or getattr(member, "fget", member)
        method = getattr(method, "__wrapped__", method)
        names = getattr(getattr(method, "__code__", None), "co_freevars", None) or ()
        if "__class__" in names and method.__closure__[names.index("__class__")].cell_contents is cls:
            method.__closure__[names.index("__class__")].cell_contents = made
    return made


def called_as(cls, function):
    # type: (Any, Any) -> Any
    """Makes `function` what a call of a remade class runs."""
    setattr(cls, _FUNCTION, function)
    return cls


def for_pig(value):
    # type: (Any) -> Any
    """A decorated class's function, as Pig calls nothing else. Any other value as it is."""
    return vars(value).get(_FUNCTION, value) if isinstance(value, FunctionClass) else value
