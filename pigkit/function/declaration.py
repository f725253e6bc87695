"""What a decorator knows about a function, and the checks that run while Pig builds its plan."""

from __future__ import absolute_import

from pigkit.options import Signature, options_in_call
from pigkit.schema import Field, parse_schema
from pigkit.type_names import Any, Dict, List, Optional, Sequence  # noqa: F401
from pigkit.values import JYTHON, Text
from pigkit.values.coercion import Converter
from pigkit.values.policies import RESULT

UNKNOWN = Field(None, "any")
# For each adapter to a class: the method that takes a batch of rows, then the others.
_METHODS = {"Aggregate": ("initial", "intermediate", "final"), "Accumulate": ("accumulate", "final")}


class Declaration(object):
    """A decorated function or class. `kind` names its adapter: Udf, Aggregate or Accumulate."""

    def __init__(
        self, kind, target, schema, check, untyped, joda, deterministic, rows=False, empty=None, batch=False
    ):
        # type: (str, Any, Any, Any, Optional[str], bool, bool, bool, Any, bool) -> None
        self.kind, self.target, self.schema, self.check = kind, target, schema, check
        self.joda, self.rows, self.empty, self.takes_batches = joda, rows, empty, batch
        self.name = target.__name__
        self.adapter = kind if deterministic else "Nondeterministic" + kind
        if JYTHON and not deterministic:
            raise TypeError("%s: deterministic=False needs Python 3. REGISTER it USING python3" % self.name)
        self.signature = Signature(target)
        # With no schema, the result is as hinted. UNKNOWN says the same, but lets it be untyped.
        self.is_hinted = not JYTHON and (schema is None or schema is UNKNOWN)
        self._field = None if self.is_hinted or callable(schema) else _one_field(schema)
        if untyped not in (None, "text", "bytes"):
            raise ValueError("%s: untyped must be 'text' or 'bytes', not %r" % (self.name, untyped))
        # `raw`: untyped fields arrive as bytes. That is the default if the result can hold a bytearray, so
        # that bytes which pass through stay intact.
        is_chosen = untyped or self.is_hinted
        self.raw = untyped == "bytes" if is_chosen else self._field is None or _holds_bytes(self._field)
        self._arguments = None  # type: Any
        self._has_read_hints = JYTHON
        if kind == "Udf":
            if not hasattr(target, "__code__") and not hasattr(target, "__wrapped__"):
                raise TypeError("%s: @outputSchema goes on a def or a lambda" % self.name)
            if batch and JYTHON:
                raise TypeError("%s: batch=True needs Python 3. REGISTER the file USING python3" % self.name)
            self.columns = self.signature
        else:
            self._take_class(target)

    def _take_class(self, target):
        # type: (Any) -> None
        kind = self.kind
        if not all(hasattr(target, method) for method in _METHODS[kind] + ("__bases__",)):
            raise TypeError("%s must be a class with the methods %s" % (self.name, ", ".join(_METHODS[kind])))
        first = _METHODS[kind][0]
        owner = next((cls for cls in getattr(target, "__mro__", ()) if first in vars(cls)), target)
        has_self = not isinstance(vars(owner).get(first), staticmethod)
        self.columns = Signature(getattr(target, first), skip=int(has_self))
        # The decorator changes the class, so one that already has a decorator needs a subclass. So does
        # Python 2's `class name:`, which has no `__new__`.
        if not isinstance(target, type) or declaration_of(target):
            names = {"__doc__": target.__doc__, "__module__": target.__module__}
            self.target = type(self.name, (target, object), names)
        self._allocate = self.target.__new__
        self._regroup = getattr(target, "_regroup_options", None)

    def new(self, in_call, named):
        # type: (Sequence[Any], Dict[str, Any]) -> Any
        """An instance of the class, from the options that follow the bag in a call and those with names."""
        if in_call:
            in_call = self._regroup(in_call) if self._regroup else in_call
            try:
                in_call = options_in_call(self.signature, in_call)
            except ValueError as error:
                raise ValueError("%s: %s" % (self.name, error.args[0]))
        if named and not (self.signature.names or self.signature.takes_keywords):
            raise TypeError("%s takes no options" % self.name)
        instance = self._allocate(self.target)  # calling the class would run the function
        instance.__init__(*in_call, **named)
        return instance

    def result(self, field, wrappers=None):
        # type: (Field, Any) -> Converter
        return Converter(field, RESULT, self.name, wrappers, self.raw)

    def read_hints(self):
        # type: () -> None
        """They are read at first use, when the file has defined every name."""
        if self._has_read_hints:
            return
        function = self.columns.function
        if _has_hints(function):
            from pigkit.function.arguments import Arguments
            from pigkit.function.hints import hints_of

            takes_columns = self.takes_batches or self.kind != "Udf"
            self._arguments = Arguments(self.columns, hints_of(function), takes_columns, self.raw)
        giver = function if self.kind == "Udf" else self.target.final
        if self.is_hinted and _has_hints(giver):
            from pigkit.function.hints import result_of

            self._field = result_of(giver, self.name, self.takes_batches)
        self._has_read_hints = True

    @property
    def field(self):
        # type: () -> Optional[Field]
        """The result's, unless that depends on the arguments. Raises ValueError if nothing declares it."""
        if not self.is_hinted:
            return self._field
        self.read_hints()
        if self._field is None and self.schema is None:
            hint = "list[float]" if self.takes_batches else "float"
            raise ValueError("it needs a schema, or a hint of a Pig type for its result, as in -> " + hint)
        return self._field or UNKNOWN

    def arguments(self):
        # type: () -> Any
        """The `Arguments` that the annotations call for, or None if there are none."""
        self.read_hints()
        return self._arguments

    def mismatch(self, inputs):
        # type: (Sequence[Field]) -> Optional[str]
        """Why the hints do not allow these arguments."""
        if self.kind != "Udf":
            inputs = [Field(None, "tuple", inputs[0].fields)] if self.rows else inputs[0].fields
        return self.arguments() and self.arguments().mismatch(inputs)  # type: ignore[no-any-return]

    def wants_bytes(self):
        # type: () -> bool
        """Whether a worker must be sent untyped fields as bytes, rather than as text."""
        return bool(self.raw or (self.arguments() and self.arguments().wants_bytes))

    def plan(self, inputs, options):
        # type: (Optional[Sequence[Field]], Dict[str, Any]) -> Field
        """Checks one use in a script and gives the field that it makes. `inputs` is None if unknown."""
        if inputs is None:
            return self.field or UNKNOWN
        if self.kind == "Udf":
            self._check_arguments(len(inputs), options)
        else:
            self._check_bag(inputs)
        options = dict(self.signature.defaults, **options)
        if self.check:
            _call(self.check, inputs, options)
        return self.field or _one_field(_call(self.schema, inputs, options))

    def _check_arguments(self, given, options):
        # type: (int, Dict[str, Any]) -> None
        names = self.signature.positional
        if given > len(names) and not self.signature.takes_more:
            raise ValueError("expected the arguments (%s), found %d" % (", ".join(names), given))
        for name in names[:given]:
            if name in options:
                raise ValueError("'%s' is given both as an option and in the call" % name)
        for name in names[given:]:
            if name not in options and name not in self.signature.defaults:
                raise ValueError("expected the arguments (%s), found %d" % (", ".join(names), given))

    def _check_bag(self, inputs):
        # type: (Sequence[Field]) -> None
        if len(inputs) != 1 or inputs[0].type not in ("bag", "bytearray"):
            found = ", ".join([field.type for field in inputs])
            hint = "; options go in the DEFINE" if inputs[1:] and inputs[-1].type != "bag" else ""
            raise ValueError("expected one bag, such as rows.x or rows.(x, y), found (%s)%s" % (found, hint))
        if inputs[0].fields:
            self.check_width(len(inputs[0].fields))

    def check_width(self, width):
        # type: (int) -> None
        names = self.columns.positional
        too_many = width > len(names) and not self.columns.takes_more
        if not self.rows and (too_many or width < len(names) - len(self.columns.defaults)):
            raise ValueError("expected a bag with the columns (%s), found %d" % (", ".join(names), width))

    def batch(self, bag, fields=()):
        # type: (Any, Sequence[Field]) -> List[Any]
        """The arguments that `initial` or `accumulate` takes for these rows; none if no row counts."""
        rows = [row if isinstance(row, tuple) else (row,) for row in bag]
        if self.rows or not rows:
            return self.arranged([rows], [Field(None, "tuple", fields)]) if rows else []
        width = len(rows[0])
        self.check_width(width)
        if len(set(map(len, rows))) > 1:
            raise ValueError("%s: the bag's rows differ in their number of fields" % self.name)
        for column in range(width):
            rows = [row for row in rows if row[column] is not None]
        return self.arranged([[row[at] for row in rows] for at in range(width)], fields) if rows else []

    def arranged(self, columns, fields):
        # type: (List[Any], Sequence[Field]) -> List[Any]
        """The columns of a batch in the types and containers that the annotations ask for."""
        arguments = None if JYTHON else self.arguments()
        return arguments.arranged(columns, fields) if arguments else columns


def declaration_of(value):
    # type: (Any) -> Optional[Declaration]
    """What a decorator declared about this function or class, if any did. A subclass inherits none."""
    declared = getattr(value, "__dict__", {}).get("pigkit")
    return declared if isinstance(declared, Declaration) else None


def _has_hints(function):
    # type: (Any) -> bool
    # On Python 3.14, asking for `__annotations__` would evaluate them.
    return bool(getattr(function, "__annotate__", None) or getattr(function, "__annotations__", None))


def _call(function, inputs, options):
    # type: (Any, Sequence[Field], Dict[str, Any]) -> Any
    signature = Signature(function)
    wants_options = len(signature.positional) - len(signature.defaults) > 1 or "options" in signature.names
    return function(list(inputs), options) if wants_options else function(list(inputs))


def _one_field(schema):
    # type: (Any) -> Field
    if isinstance(schema, Field):
        return schema
    if not isinstance(schema, (str, Text)) or not schema.strip():
        raise TypeError("a schema is text such as 'word:chararray', or a Field, not %r" % (schema,))
    fields = parse_schema(schema)
    return fields[0] if len(fields) == 1 else Field(None, "tuple", fields)


def _holds_bytes(field):
    # type: (Field) -> bool
    return field.type == "bytearray" or any(map(_holds_bytes, field.fields))
