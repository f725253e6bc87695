"""Loads Pig's parsers, whose tables are slow to build, on another core while Jython imports the engine."""

from java.lang import Class, ClassLoader, Thread

_PARSERS = ("QueryParser", "QueryLexer", "AstValidator", "LogicalPlanGenerator")


def _load_parsers():
    # type: () -> None
    for name in _PARSERS:
        Class.forName("org.apache.pig.parser." + name, True, ClassLoader.getSystemClassLoader())


Thread(_load_parsers).start()
