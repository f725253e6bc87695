"""One use of a decorated function by an adapter: the function, its options, its result and its states."""

from __future__ import absolute_import

from pigkit.function.declaration import declaration_of
from pigkit.options import split_options, typed_options
from pigkit.schema import Field  # noqa: F401
from pigkit.type_names import Any, Dict, List, Optional, Sequence  # noqa: F401
from pigkit.values import JYTHON, as_text

if JYTHON:
    import cPickle as pickle
else:
    import pickle


_DECORATORS = {"Udf": "@outputSchema", "Aggregate": "@algebraic", "Accumulate": "@accumulator"}
_PICKLE_PROTOCOL = 2 if JYTHON else 4  # the nodes of a cluster may differ in their Python 3
_MOST_STATES = 32


class Refusal(Exception):
    """A mistake in the script. An adapter reports `refusal`, with no traceback."""

    def __init__(self, error):
        # type: (ValueError) -> None
        self.refusal = as_text(error.args[0]) if len(error.args) == 1 else str(error)


class Binding(object):
    """One DEFINE. `declared` is the function's Declaration, and `options` are its keyword arguments."""

    def __init__(self, kind, names, name, options, package="org.pigkit", in_call=0):
        # type: (str, Dict[str, Any], str, Sequence[str], str, int) -> None
        """`names` are the file's globals. The adapter in use is the class `kind` of the Java `package`.

        `in_call` counts the options that the call passes after the bag. Raises Refusal.
        """
        try:
            self.declared = _find(kind, names, name, package)
            self.options = typed_options(self.declared.signature, split_options(options))
            self._instance = self._in_call = None  # type: Any
            if kind != "Udf":
                self.declared.signature.check_given(self.options, in_call)
                if not in_call:  # the class's __init__ may refuse their values too
                    self._instance = self.declared.new((), self.options)
        except ValueError as error:
            raise Refusal(error)

    def plan(self, inputs):
        # type: (Optional[Sequence[Field]]) -> Field
        """Checks the arguments' fields, which are None if unknown, and gives the result's field."""
        try:
            return self.declared.plan(inputs, self.options)  # type: ignore[no-any-return]
        except ValueError as error:
            raise Refusal(error)

    def start_bag(self, in_call=None):
        # type: (Optional[Sequence[Any]]) -> Any
        """An object with `accumulate` and `final` for one bag. `in_call` has the options that follow it."""
        if self.declared.kind == "Accumulate":
            return self.declared.new(in_call or (), self.options)
        if self._instance is None or in_call != self._in_call:  # one instance serves many groups
            self._instance, self._in_call = self.declared.new(in_call or (), self.options), in_call
        return _Fold(self._instance, self.declared.empty)


class _Fold(object):
    """Runs an aggregate's stages on one bag, which may hold rows as well as states from the combiner."""

    __slots__ = ("_empty", "_stages", "_states")

    def __init__(self, stages, empty):
        # type: (Any, Any) -> None
        self._stages, self._empty = stages, empty
        self._states = []  # type: List[Any]

    def accumulate(self, *columns):
        # type: (*Any) -> None
        self._add(self._stages.initial(*columns))

    def add_pickle(self, data):
        # type: (Any) -> None
        try:
            state = pickle.loads(data)
        except Exception as error:  # Jython pickles a lambda or a generator by a name that it cannot find
            raise _unpicklable(error)
        self._add(state)

    def _add(self, state):
        # type: (Any) -> None
        self._states.append(state)
        if len(self._states) == _MOST_STATES:
            self._states = [self._merged()]

    def _merged(self):
        # type: () -> Any
        return self._stages.intermediate(self._states) if len(self._states) > 1 else self._states[0]

    def final(self):
        # type: () -> Any
        return self._stages.final(self._merged()) if self._states else self._empty

    def pickle(self):
        # type: () -> Any
        """The state as bytes, for another task's `add_pickle`. None if no row counted."""
        if not self._states:
            return None
        state = self._merged()
        try:
            return pickle.dumps(state, _PICKLE_PROTOCOL)
        except Exception as error:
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
