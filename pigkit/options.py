"""The `'name=value'` arguments of a DEFINE, a LOAD or a STORE, as keyword arguments."""

from __future__ import absolute_import

from pigkit.type_names import Any, Dict, Iterable, List, Mapping, Optional, Sequence  # noqa: F401

_TAKES_MORE, _TAKES_KEYWORDS = 0x04, 0x08
_TEXTS = frozenset([bytes, type(b"".decode("ascii"))])


class Signature(object):
    """The parameters of a function or of a class's `__init__`. Jython is slow to import `inspect`."""

    def __init__(self, target, skip=0):
        # type: (Any, int) -> None
        if not hasattr(target, "__code__") and hasattr(target, "__bases__"):
            target, skip = getattr(target, "__init__", None), skip + 1
        while not hasattr(target, "__code__") and hasattr(target, "__wrapped__"):  # as under functools.cache
            target = target.__wrapped__
        self.function = target
        self.more = None  # type: Optional[str]  # the name of *args
        self.positional = []  # type: List[str]
        self.names = []  # type: List[str]
        self.defaults = {}  # type: Dict[str, Any]
        self.takes_more = self.takes_keywords = False
        code = getattr(target, "__code__", None)
        if code is None:
            return
        positional = list(code.co_varnames[: code.co_argcount])
        keyword_only = list(code.co_varnames[code.co_argcount :][: getattr(code, "co_kwonlyargcount", 0)])
        self.positional = positional[skip:]
        self.names = self.positional + keyword_only
        defaults = dict(zip(positional[::-1], (target.__defaults__ or ())[::-1]))
        defaults.update(getattr(target, "__kwdefaults__", None) or {})
        self.defaults = {name: defaults[name] for name in self.names if name in defaults}
        self.takes_more = bool(code.co_flags & _TAKES_MORE)
        self.more = code.co_varnames[len(positional + keyword_only)] if self.takes_more else None
        self.takes_keywords = bool(code.co_flags & _TAKES_KEYWORDS)

    def check_given(self, options, skip=0):
        # type: (Mapping[str, Any], int) -> None
        """Raises ValueError unless each parameter after the first `skip` has an option or a default."""
        for name in self.names[skip:]:
            if name not in options and name not in self.defaults:
                raise ValueError("it needs the option '%s=...'" % name)


def split_options(texts):
    # type: (Iterable[str]) -> Dict[str, str]
    """Each option's text, by its name. Raises ValueError."""
    options = {}  # type: Dict[str, str]
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise ValueError("expected an option as 'name=value', found '%s'" % text)
        if name.strip() in options:
            raise ValueError("option '%s' is given twice" % name.strip())
        options[name.strip()] = value
    return options


def typed_options(signature, given):
    # type: (Signature, Mapping[str, Any]) -> Dict[str, Any]
    """The options as keyword arguments. Raises ValueError.

    Text takes the type of its parameter's default where that is a bool, an int or a float.
    """
    for name in given:
        if name not in signature.names and not signature.takes_keywords:
            known = "the options are " + ", ".join(signature.names) if signature.names else "it takes none"
            raise ValueError("there is no option '%s'; %s" % (name, known))
    return {str(name): _like(signature.defaults.get(name), name, given[name]) for name in given}


def options_in_call(signature, values):
    # type: (Signature, Sequence[Any]) -> Sequence[Any]
    """The options that follow the bag in a call, with text converted as in a DEFINE.

    Left as text, '5' would compare as greater than any number on Python 2, with no error.
    """
    names = signature.positional
    if len(values) > len(names) and not signature.takes_more:
        wanted = "the options (%s)" % ", ".join(names) if names else "no options"
        raise ValueError("expected one bag and %s, found %d more arguments" % (wanted, len(values)))
    if _TEXTS.isdisjoint(map(type, values)):
        return values
    typed = [_like(signature.defaults.get(name), name, value) for name, value in zip(names, values)]
    return typed + list(values[len(names) :])


def _like(default, name, text):
    # type: (Any, str, Any) -> Any
    if type(text) not in _TEXTS:
        return text
    try:
        if isinstance(default, bool):
            wanted = "true or false"
            return {"true": True, "false": False}[text.strip().lower()]
        if isinstance(default, (int, type(2**64))):
            wanted = "a whole number"
            return int(text)
        if isinstance(default, float):
            wanted = "a number"
            return float(text)
    except (KeyError, ValueError):
        raise ValueError("option '%s' must be %s, not '%s'" % (name, wanted, text))
    return text
