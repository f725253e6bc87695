"""The task that serves functions, aggregates and accumulators, for as long as a Pig task calls any.

Java sends VALUE with a question about a file, and Python answers with VALUE:

    list   the file's functions, each with the name of its adapter
    plan   one use of a function, which Python checks; the answer has the result's schema, and any
           mismatch between the arguments and their hints
    bind   the same in a task; the answer also has a number by which to call it

Java sends DATA with that number, whether the calls are tentative, and a batch of arguments. Python answers
with VALUE batches of one column, until every row has its result. NOTES may come before each, as tentative.py
says. A VALUE with `time_of` and a number asks how long that function has run. DONE ends the task.
"""

from __future__ import annotations

from itertools import repeat
from marshal import loads

from pigkit.failures import Crash, PlainError
from pigkit.function.binding import Binding, Refusal
from pigkit.function.declaration import declaration_of
from pigkit.schema import Field, from_fields, to_fields
from pigkit.type_names import Any
from pigkit.worker import other_engines
from pigkit.worker.bags import BagCalls
from pigkit.worker.calls import Calls
from pigkit.worker.channel import DATA, DONE, VALUE, Channel
from pigkit.worker.files import run_file, to_ship
from pigkit.worker.tentative import TentativeCalls

_Use = tuple[Calls, TentativeCalls]


def serve(job: dict[str, Any], channel: Channel) -> None:
    bound: list[_Use] = []
    while (frame := channel.receive())[0] != DONE:
        request = loads(frame[1])
        if frame[0] == DATA:
            number, are_tentative, batch = request
            certain, tentative = bound[number]
            frames = tentative.frames(batch) if are_tentative else zip(repeat(VALUE), certain.answer(batch))
            for kind, payload in frames:
                channel.send(kind, payload)
        elif "time_of" in request:
            channel.send_value(VALUE, {"seconds": sum(calls.seconds for calls in bound[request["time_of"]])})
        else:
            channel.send_value(VALUE, _reply(request, bound))


def _reply(question: dict[str, Any], bound: list[_Use]) -> dict[str, Any]:
    name = place = question["name"]
    try:
        functions = other_engines.functions_of(run_file(question))
        if question["about"] == "list":
            names = {key: getattr(declaration_of(value), "adapter", None) for key, value in functions.items()}
            return {"functions": names, **to_ship(question)}
        place = f"{question['definition'][1]} in {name}"
        return _use(question, functions, place, bound)
    except (Refusal, PlainError) as error:
        raise PlainError(f"{place}: {getattr(error, 'refusal', error)}") from None
    except BaseException as error:
        raise Crash(place) from error


def _use(
    question: dict[str, Any], functions: dict[str, Any], place: str, bound: list[_Use]
) -> dict[str, Any]:
    kind, (_, function, *options) = question["kind"], question["definition"]
    inputs = to_fields(question["inputs"])
    options_in_call = 0
    if inputs and kind != "Udf" and all(field.type != "bag" for field in inputs[1:]):
        inputs, options_in_call = inputs[:1], len(inputs) - 1
    binding = Binding(kind, functions, function, options, "org.pigkit.python3", options_in_call)
    if question["adapter"] == kind != binding.declared.adapter:
        raise PlainError(f"it has deterministic=False, so use org.pigkit.python3.{binding.declared.adapter}")
    field = binding.plan(inputs)
    is_partial = question["stage"] == "partial"
    field = Field(None, "bytearray") if is_partial else field
    reply: dict[str, Any] = {"fields": from_fields([field]), **to_ship(question)}
    if question["about"] == "plan" and inputs:
        reply["mismatch"] = (why := binding.declared.mismatch(inputs)) and f"{place}: {why}"
    if question["about"] == "bind":
        reply.update(number=len(bound), wants_bytes=binding.declared.wants_bytes())
        arguments = binding, inputs, field, place
        certain = Calls(*arguments) if kind == "Udf" else BagCalls(*arguments, is_partial)
        bound.append((certain, TentativeCalls(certain, *arguments)))
    return reply
