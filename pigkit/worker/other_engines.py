"""What files that were written for Pig's `jython` and `streaming_python` expect to find."""

from __future__ import annotations

import sys
from types import FunctionType, ModuleType

from pigkit.function.declaration import UNKNOWN, declaration_of
from pigkit.function.decorators import outputSchema
from pigkit.schema import Field
from pigkit.type_names import Any, Callable
from pigkit.values.records import is_record

_LONE_VALUES = (str, bytes, int, float)


def jython_globals() -> dict[str, Any]:
    """The decorators that Pig gives a file under USING jython, with no import."""
    schema_functions: dict[str, Any] = {}

    def schemaFunction(name: str) -> Callable[[Any], Any]:
        def decorate(function: Any) -> Any:
            schema_functions[name] = function
            return function

        return decorate

    def outputSchemaFunction(name: str) -> Any:
        def schema(inputs: list[Field]) -> Any:
            found = schema_functions[name](inputs)
            if isinstance(found, list):  # `return input` is the usual way to say "as the arguments"
                return found[0] if len(found) == 1 else Field(None, "tuple", found)
            return found

        return outputSchema(schema)

    return {
        "outputSchema": _loose_output_schema,
        "outputSchemaFunction": outputSchemaFunction,
        "schemaFunction": schemaFunction,
    }


def _loose_output_schema(*arguments: Any, **options: Any) -> Callable[[Any], Any]:
    """pigkit's `outputSchema`, for a function that may return one row in place of a bag or a tuple."""
    decorate = outputSchema(*arguments, **options)

    def decorate_loosely(function: Any) -> Any:
        decorated = decorate(function)
        declared: Any = declaration_of(decorated)
        field = not declared.is_hinted and declared.field
        if field and field.type in ("bag", "tuple") and not declared.takes_batches:
            from functools import partial, update_wrapper

            return decorate(update_wrapper(partial(_call_for_rows, field, function), function))
        return decorated

    return decorate_loosely


def _call_for_rows(field: Field, function: Any, /, *arguments: Any, **options: Any) -> Any:
    """Pig's engines check no result, and FLATTEN makes one row of a lone value or of a tuple of values."""
    result = function(*arguments, **options)
    if isinstance(result, _LONE_VALUES) and len(field.fields) == 1:
        return (result,)
    if field.type == "bag" and is_record(result) and not isinstance(result, tuple):
        return [result]
    is_row = isinstance(result, tuple) and len(result) == len(field.fields) > 1
    if is_row and field.type == "bag" and not all(isinstance(each, (tuple, list, dict)) for each in result):
        return [result]
    return result


def provide_pig_util() -> None:
    """Takes the place of streaming_python's module, and of any copy of it beside the user's file."""

    class udf_logging:
        """Does nothing. Pig's own class only records a level, which nothing reads once the file has run."""

        set_log_level_error = set_log_level_warn = staticmethod(lambda: None)
        set_log_level_info = set_log_level_debug = staticmethod(lambda: None)

    module = sys.modules["pig_util"] = ModuleType("pig_util")
    vars(module).update(
        outputSchema=lambda schema: _loose_output_schema(schema, untyped="bytes"), udf_logging=udf_logging
    )


def functions_of(module: ModuleType) -> dict[str, Any]:
    """All that a script can call. An undecorated function's result is as hinted, or else untyped."""
    return {
        name: value if declaration_of(value) else outputSchema(UNKNOWN)(value)
        for name, value in vars(module).items()
        if declaration_of(value) or _is_plain_function(name, value, module)
    }


def _is_plain_function(name: str, value: Any, module: ModuleType) -> bool:
    is_function = isinstance(value, FunctionType) or hasattr(type(value), "cache_info")  # functools.cache
    return is_function and value.__module__ == module.__name__ and not name.startswith("_")
