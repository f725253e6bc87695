"""The decorators that make Python functions and classes into Pig functions."""

from __future__ import absolute_import

import sys

from pigkit.function.declaration import UNKNOWN, Declaration
from pigkit.type_names import Any, Callable, List, Optional  # noqa: F401
from pigkit.values import JYTHON

if JYTHON:
    from pigkit.jython.namespace import has_own_globals, take_own_globals
    from pigkit.jython.registered import wrap


Decorator = Callable[[Any], Callable[..., Any]]

ADAPTED = "pigkit:"  # the prefix of a module's name if one of org.pigkit's adapters loaded it


def outputSchema(schema=None, check=None, untyped=None, joda=False, batch=False, deterministic=True):
    # type: (Any, Any, Optional[str], bool, bool, bool) -> Decorator
    """Declares what a function returns, and brings each result to that type.

    `schema` is text, or a function from the arguments' Fields to a Field or text. `check` takes the same
    and raises ValueError to refuse them. Either may take DEFINE's options as a second argument.
    With no `schema`, a Python 3 function's hint declares the result.
    `untyped` says whether bytearray fields arrive as "text" or as "bytes": by default as text, unless the
    function can return a bytearray. With `joda`, datetimes arrive on Jython as Joda's own objects. With
    `batch`, a Python 3 function takes many rows at once, a column for each argument, and returns a column.
    `deterministic=False` says that equal arguments may give different results, so Pig must not move the call.
    """
    return lambda target: _finish(
        Declaration("Udf", target, schema, check, untyped, joda, deterministic, batch=batch)
    )


def algebraic(schema=None, check=None, untyped=None, joda=False, rows=False, empty=None, deterministic=True):
    # type: (Any, Any, Optional[str], bool, bool, Any, bool) -> Decorator
    """Makes an aggregate of a class with the methods `initial`, `intermediate` and `final`.

    `initial` takes a batch as one list for each column, without the rows that hold a null, and returns a
    state. With `rows`, it takes a list of whole tuples instead. `intermediate` makes one state of a list
    of them, and `final` makes the result of a state. With no rows, the result is `empty`.
    """
    _check_brackets("algebraic", schema)
    return lambda cls: _finish(
        Declaration("Aggregate", cls, schema, check, untyped, joda, deterministic, rows, empty)
    )


def accumulator(schema=None, check=None, untyped=None, joda=False, rows=False, deterministic=True):
    # type: (Any, Any, Optional[str], bool, bool, bool) -> Decorator
    """Makes a bag function of a class with the methods `accumulate` and `final`.

    Each bag gets a new instance. `accumulate` takes its rows in order, in batches like `algebraic`'s.
    """
    _check_brackets("accumulator", schema)
    return lambda cls: _finish(
        Declaration("Accumulate", cls, schema, check, untyped, joda, deterministic, rows)
    )


def own_namespace():
    # type: () -> None
    """Gives the rest of a registered file globals of its own. Pig runs all such files in one namespace.

    Only the file's decorated functions are then registered. Elsewhere, this does nothing.
    """
    frame = sys._getframe(1)
    if JYTHON and frame.f_globals.get("__name__") == "__lib__":
        take_own_globals(frame)


def _check_brackets(decorator, schema):
    # type: (str, Any) -> None
    if hasattr(schema, "final"):
        raise TypeError("%s: write @%s(), with its brackets" % (schema.__name__, decorator))


def _bag_function(declared):
    # type: (Declaration) -> Any
    """A function that runs an aggregate or an accumulator on one whole bag."""

    def of_bag(bag, *options, **named_options):
        # type: (Any, *Any, **Any) -> Any
        if bag is None:
            return None
        instance, batch = declared.new(options, named_options), declared.batch(bag)
        if declared.kind == "Aggregate":
            return instance.final(instance.initial(*batch)) if batch else declared.empty
        if batch:
            instance.accumulate(*batch)
        return instance.final()

    return of_bag


def _finish(declared):
    # type: (Declaration) -> Callable[..., Any]
    function = declared.target if declared.kind == "Udf" else _bag_function(declared)
    frame = sys._getframe(2)
    # An adapter calls the undecorated function. So in a file that an adapter loaded, the wrapper is called
    # only by other Python code, never by Pig.
    registrable = JYTHON and not frame.f_globals.get("__name__", "").startswith(ADAPTED)
    if registrable:
        wrapper = wrap(declared, function, frame)
    else:
        converters = []  # type: List[Any]  # made at first use, when the hints can be read

        def wrapper(*arguments, **keywords):
            # type: (*Any, **Any) -> Any
            result = function(*arguments, **keywords)
            if not converters:
                converters.append(declared.result(declared.field or UNKNOWN))
            converter = converters[0]
            if not declared.takes_batches:
                return converter.convert(result)
            from pigkit.values.batch_results import results_of

            return converter.column(results_of(result, converter.field))

        wrapper.__wrapped__ = function  # type: ignore[attr-defined]
        wrapper.__qualname__ = declared.name
    wrapper.__name__ = declared.name
    wrapper.__doc__ = declared.target.__doc__
    wrapper.__module__ = declared.target.__module__
    wrapper.pigkit = declared
    # Pig calls only functions, and looks for them under the names that registered files define or import.
    if declared.kind == "Udf" or (registrable and not has_own_globals(frame)):
        return wrapper  # type: ignore[no-any-return]
    return _callable_class(declared, wrapper)


def _callable_class(declared, function):
    # type: (Declaration, Any) -> Callable[..., Any]
    """Makes a call of the decorated class run `function`. Undecorated subclasses stay ordinary classes."""
    cls, allocate = declared.target, declared.target.__new__

    def call(called, *arguments, **keywords):
        # type: (Any, *Any, **Any) -> Any
        if called is cls and (arguments or keywords):  # pickle and copy pass none, and want an instance
            return function(*arguments, **keywords)
        return allocate(called)

    cls.__new__, cls.pigkit = staticmethod(call), declared
    return cls  # type: ignore[no-any-return]
