"""One use of a decorated function by an adapter: the function, its options, its result and its states."""

from __future__ import absolute_import

from pigkit.function.declaration import declaration_of
from pigkit.options import parse_options
from pigkit.values import JYTHON, as_text

if JYTHON:
    import cPickle as pickle
else:
    import pickle

MYPY = False
if MYPY:
    from typing import Any, Dict, Optional, Sequence  # noqa: F401

    from pigkit.schema import Field  # noqa: F401

_DECORATORS = {"Udf": "@outputSchema", "Aggregate": "@algebraic", "Accumulate": "@accumulator"}
_PICKLE_PROTOCOL = 2 if JYTHON else 4  # the nodes of a cluster may differ in their Python 3


class Refusal(Exception):
    """A mistake in the script. An adapter reports `refusal`, with no traceback."""

    def __init__(self, error):
        # type: (ValueError) -> None
        self.refusal = as_text(error.args[0]) if len(error.args) == 1 else str(error)


class Binding(object):
    """One DEFINE. `declared` is the function's Declaration, and `options` are its keyword arguments.

    For an aggregate or an accumulator, `instance` is one made with those options. Raises Refusal.
    """

    def __init__(self, kind, names, name, options, package="org.pigkit", in_call=0):
        # type: (str, Dict[str, Any], str, Sequence[str], str, int) -> None
        """`names` are the file's globals. The adapter in use is the class `kind` of the Java `package`.

        `in_call` counts the options that the call passes after the bag. If it passes any, `instance` is None.
        """
        try:
            self.declared = _find(kind, names, name, package)
            self.options = parse_options(self.declared.target, options)
            if kind != "Udf":
                signature = self.declared.signature
                for option in signature.names[in_call:]:
                    if option not in self.options and option not in signature.defaults:
                        raise ValueError("it needs the option '%s=...'" % option)
                self.instance = None if in_call else self.new()
        except ValueError as error:
            raise Refusal(error)

    def new(self, in_call=None):
        # type: (Optional[Sequence[Any]]) -> Any
        return self.declared.new(in_call or (), self.options)

    def plan(self, inputs):
        # type: (Optional[Sequence[Field]]) -> Field
        """Checks the arguments' fields, which are None if unknown, and gives the result's field."""
        try:
            return self.declared.plan(inputs, self.options)  # type: ignore[no-any-return]
        except ValueError as error:
            raise Refusal(error)

    def dump(self, state):
        # type: (Any) -> Any
        """An aggregate's state as bytes, for another task to `load`."""
        try:
            return pickle.dumps(state, _PICKLE_PROTOCOL)
        except Exception as error:
            raise _unpicklable(error)

    def load(self, data):
        # type: (Any) -> Any
        try:
            return pickle.loads(data)
        except Exception as error:  # Jython pickles a lambda or a generator by a name that it cannot find
            raise _unpicklable(error)


def _find(kind, names, name, package):
    # type: (str, Dict[str, Any], str, str) -> Any
    if name not in names:
        known = sorted(key for key, value in names.items() if declaration_of(value))
        raise ValueError("the file has no such function; it has: %s" % (", ".join(known) or "none"))
    declared = declaration_of(names[name])
    if declared is None:
        raise ValueError("it needs pigkit's %s" % _DECORATORS[kind])
    if declared.kind != kind:
        raise ValueError("it has %s, so use %s.%s" % (_DECORATORS[declared.kind], package, declared.kind))
    return declared


def _unpicklable(error):
    # type: (Exception) -> Refusal
    advice = "its state must pickle, so it can hold no lambda, generator or open file"
    return Refusal(ValueError("%s: %r" % (advice, error)))
