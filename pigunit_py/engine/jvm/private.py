"""Reaches private parts of Pig and Hadoop: mostly static state, for which they offer no reset."""

from java.lang import Class, ClassLoader

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401


def field(class_name, name):
    # type: (str, str) -> Any
    return _opened(Class.getDeclaredField(_initialized(class_name), name))


def method(class_name, name, *parameter_types):
    # type: (str, str, *Any) -> Any
    return _opened(Class.getDeclaredMethod(_initialized(class_name), name, parameter_types))


def static(class_name, name):
    # type: (str, str) -> Any
    return field(class_name, name).get(None)


def replace_final(class_name, name, value):
    # type: (str, str, Any) -> None
    unsafe = static("sun.misc.Unsafe", "theUnsafe")
    constant = field(class_name, name)
    unsafe.putObject(unsafe.staticFieldBase(constant), unsafe.staticFieldOffset(constant), value)


def _initialized(class_name):
    # type: (str) -> Any
    return Class.forName(class_name, True, ClassLoader.getSystemClassLoader())


def _opened(member):
    # type: (Any) -> Any
    member.setAccessible(True)
    return member
